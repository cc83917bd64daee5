package scanner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/catalog"
)

const loopback = "127.0.0.1"

// startListingServer starts an MCP server that lists a catalog and can do nothing else. It
// speaks HTTP+SSE, the one transport by URL that all the scanners know.
func startListingServer(c *catalog.Catalog) (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return "", nil, err
	}
	server := mcp.NewServer(&mcp.Implementation{Name: cmp.Or(jsonvalue.String(c.Server, "name"), "server"), Version: "0"}, &mcp.ServerOptions{
		Instructions: c.Instructions,
		Capabilities: &mcp.ServerCapabilities{
			Tools: &mcp.ToolCapabilities{}, Prompts: &mcp.PromptCapabilities{}, Resources: &mcp.ResourceCapabilities{},
		},
	})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			switch method {
			case "tools/call", "prompts/get", "resources/read":
				return nil, errors.New("this stand-in only lists")
			}
			if result := listing(c, method); result != nil {
				return result, nil
			}
			return next(ctx, method, request)
		}
	})

	// The path keeps the declarations from the machine's other users.
	path := "/" + rand.Text() + "/mcp"
	routes := http.NewServeMux()
	routes.Handle(path, mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil))
	web := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go web.Serve(listener) //nolint:errcheck // a scanner that cannot connect says so
	return "http://" + listener.Addr().String() + path, func() { web.Close() }, nil
}

// listing keeps the fields that scanners read, each with the right type: their
// clients discard a whole list for one mistyped field.
func listing(c *catalog.Catalog, method string) mcp.Result {
	switch method {
	case "tools/list":
		return &mcp.ListToolsResult{Tools: convert(c.Tools, func(item catalog.Item) *mcp.Tool {
			schema := item.Object("inputSchema")
			if schema == nil {
				schema = map[string]any{"type": "object"}
			}
			return &mcp.Tool{Name: item.Name(), Title: item.Text("title"), Description: item.Description(), InputSchema: schema}
		})}
	case "prompts/list":
		return &mcp.ListPromptsResult{Prompts: convert(c.Prompts, func(item catalog.Item) *mcp.Prompt {
			arguments := convert(catalog.Items(jsonvalue.Array(item["arguments"])), func(argument catalog.Item) *mcp.PromptArgument {
				return &mcp.PromptArgument{Name: argument.Name(), Description: argument.Description()}
			})
			return &mcp.Prompt{Name: item.Name(), Description: item.Description(), Arguments: arguments}
		})}
	case "resources/list":
		return &mcp.ListResourcesResult{Resources: convert(c.Resources, func(item catalog.Item) *mcp.Resource {
			return &mcp.Resource{URI: cmp.Or(item.Text("uri"), "about:blank"), Name: item.Name(), Description: item.Description(), MIMEType: item.Text("mimeType")}
		})}
	case "resources/templates/list":
		return &mcp.ListResourceTemplatesResult{ResourceTemplates: convert(c.ResourceTemplates, func(item catalog.Item) *mcp.ResourceTemplate {
			return &mcp.ResourceTemplate{URITemplate: item.Text("uriTemplate"), Name: item.Name(), Description: item.Description()}
		})}
	default:
		return nil
	}
}

func convert[T any](items []catalog.Item, one func(catalog.Item) *T) []*T {
	converted := make([]*T, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}
