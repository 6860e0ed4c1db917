// Package sysmem asks the operating system how much memory is to be had.
package sysmem
