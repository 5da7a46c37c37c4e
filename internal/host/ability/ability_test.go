package ability

import "testing"

func TestSet(t *testing.T) {
	for list, want := range map[string]string{"refs": "refs", "Refs, IMAGES,refs": "images,refs", "": "", "images,sounds": ""} {
		var set Set
		if err := set.Set(list); set.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v; want %q", list, set, err, want)
		}
	}
}
