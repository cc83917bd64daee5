package record

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpspec/mcpspec/internal/secret"
)

// seeRequest learns the credentials of a host. A new suite gets them and the query, as its tests will need them too.
func (r *recorder) seeRequest(header http.Header, query url.Values) {
	credentials := credentialsIn(header)
	if len(credentials)+len(query) == 0 {
		return
	}
	r.do(0, func() {
		for name, values := range credentials {
			r.hide(r.secrets.learnHeader(name, values))
			if r.file == nil && name != "Cookie" {
				r.addHeader(name, values[0])
			}
		}
		for _, name := range slices.Sorted(maps.Keys(query)) {
			if secret.Likely(name, query.Get(name)) {
				r.hide(r.secrets.add(query[name]...))
			}
			if address, err := url.Parse(r.target.URL); err == nil && r.target.URL != "" && !address.Query().Has(name) && r.file == nil {
				address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+url.Values{name: query[name]}.Encode(), "&")
				r.target.URL = address.String()
			}
		}
	})
}

func (r *recorder) seeResponse(header http.Header) {
	for name, values := range credentialsIn(header) {
		r.do(0, func() { r.hide(r.secrets.learnHeader(name, values)) })
	}
}

func credentialsIn(header http.Header) http.Header {
	credentials := header.Clone()
	maps.DeleteFunc(credentials, func(name string, values []string) bool { return !isCredentialHeader(name, values[0]) })
	return credentials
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
