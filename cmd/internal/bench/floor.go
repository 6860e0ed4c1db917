//go:build unix

package main

import "os"

type input struct {
	data []byte
	at   int
	// sum keeps the compiler from leaving out the decoding of numbers that nothing uses.
	sum uint64
}

func (in *input) number() (n uint64) {
	for bit := 0; ; bit += 7 {
		next := in.data[in.at]
		in.at++
		n |= uint64(next&0x7f) << bit
		if next < 0x80 {
			in.sum += n
			return n
		}
	}
}

// scan is the floor: the least that any reader of a snapshot has to do. On one
// thread it reads the file and decodes each number of each object, keeping
// nothing. It trusts its input, and returns the number of objects.
func scan(path string) (uint64, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	in := &input{data: data, at: len("dartheap")}
	// pass skips a number for each "n" of a layout, and a string for each "s".
	pass := func(layout string) {
		for _, part := range layout {
			if n := in.number(); part == 's' {
				in.at += int(n)
			}
		}
	}
	pass("nsnnn")
	for classes := in.number(); classes > 0; classes-- {
		pass("nssss")
		for fields := in.number(); fields > 0; fields-- {
			pass("nnss")
		}
	}
	in.number()
	objects := in.number()
	for range objects {
		in.number()
		in.number()
		switch tag := in.number(); tag {
		case 0, 1:
		case 4:
			in.at += 8
		case 5, 6:
			in.number()
			size := int(in.number() * (tag - 4))
			in.at += size
		case 8:
			pass("s")
		default:
			in.number()
		}
		for references := in.number(); references > 0; references-- {
			in.number()
		}
	}
	return objects, nil
}
