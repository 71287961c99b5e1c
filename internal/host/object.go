package host

import "github.com/tidwall/gjson"

// Object builds a JSON object without reflection, which is slow in a new process.
type Object []byte

// Text adds a string member, unless it is empty.
func (o Object) Text(key, value string) Object {
	if value == "" {
		return o
	}
	return o.Add(key, gjson.AppendJSONString(nil, value))
}

// Add adds a member that is already JSON.
func (o Object) Add(key string, encoded []byte) Object {
	if o == nil {
		o = Object{'{'}
	} else {
		o = append(o[:len(o)-1], ',')
	}
	o = append(gjson.AppendJSONString(o, key), ':')
	return append(append(o, encoded...), '}')
}
