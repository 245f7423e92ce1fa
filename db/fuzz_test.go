package db

import (
	"net/url"
	"testing"
)

func FuzzDSN(f *testing.F) {
	f.Add("p@ss:/?%word")
	f.Fuzz(func(t *testing.T, text string) {
		if configs, err := parseDSN(text); err == nil && len(configs) == 0 {
			t.Fatal("it has no server")
		}
		configs, err := parseDSN("mysql://sluice:" + url.PathEscape(text) + "@a:1,b:2/jobs")
		if err != nil || len(configs) != 2 || configs[1].Passwd != text || configs[1].Addr != "b:2" {
			t.Fatalf("as a password, it gives %v, %v", configs, err)
		}
	})
}
