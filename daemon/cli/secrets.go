package cli

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"engram/internal/redact"
)

var addressLike = regexp.MustCompile(`://.|^[^/\\]{2,}:.*@`) // a scheme or a login; not a Windows drive

// hideAddresses returns a filter for errors, which quote a misplaced argument whole: it cuts each address among the
// arguments down to what holds no password.
func hideAddresses(args []string) *strings.Replacer {
	var pairs []string
	for _, arg := range args {
		if flag, value, _ := strings.Cut(arg, "="); strings.HasPrefix(flag, "--") && !addressLike.MatchString(flag) {
			arg = value
		}
		if !addressLike.MatchString(arg) {
			continue
		}
		_, shown, err := redact.ParseURL(arg)
		if err != nil {
			shown = "(an address)"
		}
		quoted := strconv.Quote(arg)
		pairs = append(pairs, arg, shown, quoted[1:len(quoted)-1], shown, filepath.Clean(arg), shown)
	}
	return strings.NewReplacer(pairs...)
}
