package feed

import "testing"

func FuzzParseCursor(f *testing.F) {
	for _, seed := range []string{"", "e30", "0-10-2-created-ious-00ab", "2-0-0-rewound-ious-", "0-4-x-archived-a_b-_233a", "0-4-1-retracted-a-c-r7-s2"} {
		if _, err := ParseCursor(seed); err != nil {
			f.Errorf("%q: %v", seed, err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cursor, err := ParseCursor(text)
		if err != nil || len(cursor.String()) > maxCursorBytes {
			return
		}
		if again, err := ParseCursor(cursor.String()); err != nil || again.String() != cursor.String() {
			t.Errorf("%q does not survive being printed: %v", text, err)
		}
	})
}
