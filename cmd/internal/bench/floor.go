//go:build unix

package main

import "os"

// scan is the floor: the least that any reader of a snapshot has to do. On one
// thread it reads the file and decodes each number of each object, keeping
// nothing. It trusts its input, and returns the number of objects.
func scan(path string) (uint64, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	at := len("dartheap")
	number := func() (n uint64) {
		for bit := 0; ; bit += 7 {
			n |= uint64(data[at]&0x7f) << bit
			if at++; data[at-1] < 0x80 {
				return n
			}
		}
	}
	// pass skips a number for each "n" of a layout, and a string for each "s".
	pass := func(layout string) {
		for _, part := range layout {
			if n := number(); part == 's' {
				at += int(n)
			}
		}
	}
	pass("nsnnn")
	for classes := number(); classes > 0; classes-- {
		pass("nssss")
		for fields := number(); fields > 0; fields-- {
			pass("nnss")
		}
	}
	number()
	objects := number()
	for range objects {
		number()
		number()
		switch tag := number(); tag {
		case 0, 1:
		case 4:
			at += 8
		case 5, 6:
			number()
			size := int(number() * (tag - 4))
			at += size
		case 8:
			pass("s")
		default:
			number()
		}
		for references := number(); references > 0; references-- {
			number()
		}
	}
	return objects, nil
}
