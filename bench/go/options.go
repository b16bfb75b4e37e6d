package main

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"time"
)

// options is the command line of ../options.hpp. The runner gives every setting.
type options struct {
	port, inFlight, threads, rows, tally, rate int
	upload                                     []byte
	work, way, cql, shape                      string
	tls, lz4                                   bool
	warmUp, duration, coalesce                 time.Duration
}

func parseOptions() *options {
	given := map[string]string{}
	for _, word := range os.Args[1:] {
		name, value, _ := strings.Cut(word, "=")
		given[name] = value
	}
	number := func(name string) int {
		value, err := strconv.Atoi(given[name])
		require(err == nil, "a bad or missing setting: "+name)
		return value
	}
	duration := func(name, unit string) time.Duration {
		value, err := time.ParseDuration(given[name] + unit)
		require(err == nil, "a bad or missing setting: "+name)
		return value
	}
	return &options{
		port:     number("port"),
		inFlight: number("in_flight"),
		threads:  number("threads"),
		rows:     number("rows"),
		tally:    number("tally"),
		// Not zeros, whose pages would all be the kernel's one.
		upload:   bytes.Repeat([]byte{1}, number("bytes")),
		rate:     number("rate"),
		work:     given["work"],
		way:      given["way"],
		cql:      given["cql"],
		shape:    given["shape"],
		tls:      number("tls") != 0,
		lz4:      number("lz4") != 0,
		warmUp:   duration("warm_up", "s"),
		duration: duration("seconds", "s"),
		coalesce: duration("coalesce", "us"),
	}
}
