package record

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/secret"
)

// seeHTTP learns the credentials of a host. A new suite reads them from the
// environment, as its tests will need them too.
func (r *recorder) seeHTTP(header http.Header, query url.Values) {
	credentials := http.Header{}
	for name, values := range header {
		if isCredentialHeader(name, values[0]) {
			credentials[name] = values
		}
	}
	isRequest := query != nil
	maps.DeleteFunc(query, func(name string, values []string) bool { return !secret.Likely(name, values[0]) })
	if len(credentials)+len(query) == 0 {
		return
	}
	r.do(0, func() {
		for name, values := range credentials {
			r.hide(r.secrets.learnHeader(name, values))
			if isRequest && r.file == nil && name != "Cookie" {
				r.addHeader(name, values[0])
			}
		}
		for name, values := range query {
			r.hide(r.secrets.add(values...))
			if address, err := url.Parse(r.target.URL); err == nil && r.target.URL != "" && !address.Query().Has(name) && r.file == nil {
				address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+url.Values{name: values}.Encode(), "&")
				r.target.URL = address.String()
			}
		}
	})
}

func isCredentialHeader(name, value string) bool {
	if strings.HasPrefix(name, "Mcp-") || strings.HasSuffix(name, "-Authenticate") || name == "Proxy-Authorization" {
		return false
	}
	return secret.Is(name, value) || strings.HasPrefix(name, "X-") && !strings.HasSuffix(name, "-Id") && secret.Likely(name, value)
}

// addHeader leaves alone a header that the user has named, as the server got that one.
func (r *recorder) addHeader(name, value string) {
	given := slices.Collect(maps.Keys(r.options.Target.Headers))
	if server := r.options.Target.Server; server != nil {
		given = slices.AppendSeq(given, maps.Keys(server.Headers))
	}
	if slices.ContainsFunc(given, func(other string) bool { return strings.EqualFold(other, name) }) {
		return
	}
	headers := map[string]string{}
	maps.Copy(headers, r.target.Headers)
	headers[name], r.target.Headers = value, headers
	if name == "Authorization" {
		r.target.Login = ""
	}
}
