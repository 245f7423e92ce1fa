package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"sluice/internal/limit"
	"sluice/openapi/sluicev1"
	"sluice/server/auth"
)

type tokensPage struct {
	Tokens []sluicev1.Token
	// Session is the id of the visitor's own token.
	Session string
	Made    *sluicev1.Token
}

func (s *Site) tokens(r *http.Request) (any, error) { return s.listTokens(r, nil) }

func (s *Site) listTokens(r *http.Request, made *sluicev1.Token) (any, error) {
	list, err := s.service.ListTokens(r.Context())
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(list.Tokens, func(a, b sluicev1.Token) int { return cmp.Compare(b.CreateTime, a.CreateTime) })
	return tokensPage{list.Tokens, auth.IdentityOf(r.Context()).Caller.TokenID(), made}, nil
}

// createToken shows the secret in its own answer, so that it is in no address or cookie.
func (s *Site) createToken(r *http.Request) (any, error) {
	lifespan, err := choose(r, "lifespan", "1800", "14400", "43200")
	if err != nil {
		return nil, err
	}
	seconds, _ := strconv.ParseInt(lifespan, 10, 64) // it is one of the above
	made, err := s.service.CreateToken(r.Context(), &sluicev1.TokenRequest{
		Note: r.PostFormValue("note"), ReadOnly: r.PostForm.Has("read_only"), Lifespan: limit.Of(seconds),
	})
	if err != nil {
		return nil, err
	}
	return s.listTokens(r, made)
}

func (s *Site) revokeToken(r *http.Request) (string, error) {
	id := r.PostFormValue("id")
	if err := s.service.RevokeToken(r.Context(), id); err != nil {
		return "", err
	}
	return "revoked token " + id, nil
}
