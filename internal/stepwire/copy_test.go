package stepwire

import (
	"reflect"
	"testing"
)

func TestOnlyTheReceiverRunsBare(t *testing.T) {
	for _, arguments := range []string{"", "sh\x00", "./" + Receiver, "sluice\x00srun\x00"} {
		launch := Launch{Bare: true, Tasks: []Task{{}}, Arguments: []byte(arguments)}
		if launch.Confine() == nil {
			t.Errorf("%q may run bare", arguments)
		}
	}
	launch := Launch{
		Bare: true, Arguments: []byte(Receiver), Tasks: []Task{{Rank: 3, Arguments: []byte("sh\x00")}},
		Environment: []byte("PATH=/tmp\x00"), WorkDir: "/tmp", Prolog: "sh", Epilog: "sh",
	}
	want := Launch{Bare: true, Arguments: []byte(Receiver), Tasks: []Task{{Rank: 3}}, WorkDir: "/"}
	if err := launch.Confine(); err != nil || !reflect.DeepEqual(launch, want) {
		t.Errorf("got %+v, %v", launch, err)
	}
}
