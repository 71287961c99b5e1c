// A hook lives for milliseconds, so it does not wait to learn its container's CPU limit.
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0

package main
