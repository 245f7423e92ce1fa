package crontab

import (
	"testing"
	"time"
)

func TestNext(t *testing.T) {
	friday := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	for when, want := range map[string]string{
		"* * * * *": "01-01 12:01", "*/20 13 * * *": "01-01 13:00", "0 9 * * mon-fri": "01-04 09:00", "0 9 * * 7": "01-03 09:00",
		"0 9 * * 6-7": "01-02 09:00", "0 9 20 * tue": "01-05 09:00", "@teatime": "01-01 16:00",
		"0 0 30 2 *": "", "@reboot": "", "0 24 * * *": "",
	} {
		if next, found := Next(when, friday); found != (want != "") || found && next.Format("01-02 15:04") != want {
			t.Errorf("%s is next at %v, want %q", when, next, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("A='b'\n#SCRON -t 1\n1-5/2 * * jan 0-7 run it\n#DISABLED: @daily x\n")
	f.Add("TZ=x\ntz=x * * * * y\n")
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := Parse(text)
		var lines []int
		for _, entry := range entries {
			lines = append(lines, entry.Line)
		}
		if left, _ := Parse(Disable(text, lines)); len(left) > 0 {
			t.Errorf("%d entries are left after all were disabled", len(left))
		}
	})
}
