package main

import (
	"fmt"
	"net/http"
)

const (
	mockServer   = `{command: "mcpspec mock %s --listen <<port>>", url: "http://127.0.0.1:<<port>>/mcp"}`
	mockCassette = `{"version": 1, "messages": [
  {"conversation":"a","from":"client","message":` + loadCall + `},
  {"conversation":"a","from":"server","message":{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"Echo: hello"}]}}}
]}`
	// The mock checks the arguments, and makes and checks a result, on each call.
	mockContract = `{"version": 1, "prompts": [], "resources": [], "resourceTemplates": [], "tools": [{
  "name": "echo",
  "inputSchema": {"type": "object", "properties": {"message": {"type": "string"}}, "required": ["message"]},
  "outputSchema": {"type": "object", "properties": {"text": {"const": "Echo: hello"}, "id": {"type": "integer"}}, "required": ["text", "id"]}
}]}`
)

// loadOnMock runs the same load test on the two other servers, and on the mock of each kind of file.
func (b *bench) loadOnMock() []contender {
	b.write("echo.cassette.json", []byte(mockCassette))
	b.write("echo.contract.json", []byte(mockContract))
	return []contender{
		b.loadTest("bare", fmt.Sprintf("{url: %q}", b.serve(http.HandlerFunc(answerPost)))),
		b.loadTest("go-sdk", fmt.Sprintf("{url: %q}", b.serve(sdkHandler()))),
		b.loadTest("cassette", fmt.Sprintf(mockServer, "echo.cassette.json")),
		b.loadTest("contract", fmt.Sprintf(mockServer, "echo.contract.json")),
	}
}
