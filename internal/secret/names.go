package secret

import (
	"strings"
	"unicode"

	"github.com/mcpspec/mcpspec/internal/text/lazy"
)

// A nameKind is what a name says about its value.
type nameKind int

const (
	notSecret      nameKind = iota // author, issueKey
	secretIfRandom                 // TOKEN_LIMIT, AUTH_MODE
	secretUnlessID                 // STRIPE_KEY, ticketKey, X-Auth
	alwaysSecret                   // DB_PASS, apiKey
)

// These match the words of a name, in lower case and joined by spaces.
const (
	// A long word says "secret" anywhere in a name.
	longWords = `\w*(token|secret|password|passwd|passphrase|passcode|mnemonic|authori[sz]ation|cookie|credential)s?|(secret|password)\w+|\w*apikey\w*` +
		`|x?(api|app|access|account|admin|auth|client|encryption|licen[cs]e|master|private|secret|service|session|shared|signing|ssh|subscription) ?keys?|(seed|recovery) phrase|access code`
	// A short word has other meanings, unless it ends the name.
	shortWords = `(db|pg|ssh|smtp|ftp|sql|mysql|redis|mongo|ldap|imap|proxy|mail|api|app|user|admin|root|key|store)?(pass|pwd|pswd|psw|pw)|(api|auth|access) tok|pat|psk|jwt|bearer|creds?|sig|otp|totp`
)

var (
	harmlessName = lazy.Regexp(`\b(max|min|num|total|input|output|prompt|completion) ?tokens\b|\b(page|next|continuation|pagination|cursor|sync|progress) token$` +
		`|\b(issue|ticket|sort|partition|foreign|project|cache|public|publishable|object|row|idempotency|lookup|group|space|flag|item|record|range|hot) keys?$|\btoken ids?$`)
	settingName = lazy.Regexp(` (file|path|dir|url|uri|endpoint|host|port|domain|sock|socket|name|user|username|type|kind|mode|method|provider|format|algorithm|version|region|prefix` +
		`|limit|max|min|count|size|length|budget|ttl|expiry|expires|at|in|timeout|ms|seconds|minutes|days|enabled|required|scopes?|issuer|audience)$`)
	secretName = lazy.Regexp(`\b(` + longWords + `)\b|\b(` + shortWords + `)$`)
	// The key of a record is an id, unless it is random: a database may call its password the primary key.
	recordKeyName = lazy.Regexp(`\b(primary|routing|order|customer|product|invoice|story|epic|task|board|parent|file|document|doc|page|message|event|job|build` +
		`|entity|node|field|column|metric|translation|feature|setting|config) keys?$`)
	keyName      = lazy.Regexp(`\b(keys?|\w*auth|authentication|auth header|pin)$`)
	doubtfulName = lazy.Regexp(`\b(` + shortWords + `|keys?|auth)\b|\b(signature|session|salt|pepper|sas|access)$`)
	certainName  = lazy.Regexp(`^token$|\b(password|passwd|passphrase|secret|apikey|(api|access|secret|private) key|(api|access|auth|bearer|refresh) token|authorization|credentials)$`)
	// formName is what else a person must never be asked to type into a form.
	formName = lazy.Regexp(`\b(passcode|pwd|pin( code)?|cvv|cvc|(credit|debit|payment) card( number| no)?|card security code|(seed|recovery) phrase` +
		`|(personal|session|oauth|bot|github|gitlab|slack) (token|pat)|(secret|signing|encryption|ssh) key)$|^(card|cc) ?(number|num|no)$`)
	switchFlag = lazy.Regexp(`^-+(no|skip|use|enable|disable|allow|require)[-_]`)
)

func kindOf(name string) nameKind {
	switch words := wordsOf(name); {
	case !containsAny(words, "key", "sec", "pas", "pw", "auth", "cred", "cookie", "pat", "psk", "jwt", "bearer", "sig", "otp", "pin", "session", "salt", "pepper",
		"psw", "tok", "sas", "access", "phrase", "mnemonic"):
		return notSecret // Most names need no pattern.
	case harmlessName().MatchString(words) || switchFlag().MatchString(name):
		return notSecret
	case secretName().MatchString(words) && !settingName().MatchString(words):
		return alwaysSecret
	case keyName().MatchString(words) && !recordKeyName().MatchString(words):
		return secretUnlessID
	case secretName().MatchString(words) || doubtfulName().MatchString(words):
		return secretIfRandom
	case strings.HasSuffix(name, "SESSION_ID") || strings.HasSuffix(name, "SESSIONID"):
		// In the environment it is a cookie. A captured sessionId is only an id.
		return secretIfRandom
	default:
		return notSecret
	}
}

// wordsOf turns X-Api-Key and xAPIKey2 into "x api key".
func wordsOf(name string) string {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if unicode.IsUpper(r) && (i > 0 && unicode.IsLower(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Join(strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) }), " ")
}

// IsName reports whether a name is a usual one for a credential. Use Is where
// the value is known.
func IsName(name string) bool { return kindOf(name) >= secretUnlessID }

// IsCertainName reports whether a name can only be that of a credential. It is
// narrower than IsName, for findings that accuse a server.
func IsCertainName(name string) bool { return certainName().MatchString(wordsOf(name)) }

// IsFormSecret reports whether a field of a form, by its name or label, can only
// be for a credential or a payment card.
func IsFormSecret(name string) bool {
	return IsCertainName(name) || formName().MatchString(wordsOf(name))
}

// Is reports whether the whole value of a variable, header or flag is a credential.
func Is(name, value string) bool {
	kind := kindOf(name)
	switch {
	case kind == notSecret || isSetting(value) || name == "PWD" && strings.HasPrefix(value, "/"):
		return false
	case kind == secretIfRandom:
		return hasRandomPart(value) && !strings.Contains(value, "://")
	case kind == secretUnlessID:
		return hasRandomPart(value) || !idShape().MatchString(value)
	default:
		return true
	}
}

// IsField is Is for an argument or a field of a result, where a plain "key" is
// that of a record unless it looks like a credential, and a "token" may be a coin.
func IsField(name, value string) bool {
	const minKey = 16
	if name == "token" && tickerShape().MatchString(value) {
		return false
	}
	return Is(name, value) && (!strings.EqualFold(name, "key") && !strings.EqualFold(name, "keys") || len(value) >= minKey && LooksRandom(value))
}

// Likely reports whether a value is probably a credential, by its name, which
// may be empty, or by its looks alone. It is wider than Is, for values that are
// about to be saved or that nobody could have marked as secret.
func Likely(name, value string) bool {
	return Is(name, value) || IsName(name) && !isSetting(value) && name != "PWD" || looksLikeKey(value)
}
