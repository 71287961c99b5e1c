package journal

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

// Each field is set by itself, so that a new one cannot be forgotten.
func TestALineIsEncodedAsItsTagsSay(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Line]()) {
		l := &Line{Version: Version, Time: time.Date(2026, 1, 31, 12, 0, 0, 500, time.UTC)}
		switch value := reflect.ValueOf(l).Elem().FieldByIndex(field.Index); {
		case value.Kind() == reflect.String:
			value.SetString("a \"b\" <c>\n\x1b\\é\u2028")
		case value.Kind() == reflect.Bool:
			value.SetBool(true)
		case value.Kind() == reflect.Slice:
			value.Set(reflect.MakeSlice(field.Type, 1, 1))
		case value.Kind() == reflect.Pointer:
			value.Set(reflect.New(field.Type.Elem()))
		case value.CanInt():
			value.SetInt(2)
		case value.CanUint():
			value.SetUint(2)
		}
		got, err := l.encode()
		if want, _ := json.Marshal(l); err != nil || string(got) != string(want) {
			t.Errorf("%s: got %s, %v; want %s", field.Name, got, err, want)
		}
	}
}
