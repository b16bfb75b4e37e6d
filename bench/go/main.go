// gocql as a peer. It takes the same command line as the C++ clients.
//
// Every call of gocql blocks, so each request in flight has a goroutine, and so has each application
// thread. With way=callback, each makes one request after another.
//
// Setting: coalesce=MICROSECONDS, for which a write waits for others.
package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"
)

// gcPercent trades memory for CPU time, which is the yardstick.
const gcPercent = 400

func require(holds bool, otherwise string) {
	if !holds {
		fmt.Fprintln(os.Stderr, otherwise)
		os.Exit(1)
	}
}

func check(err error) {
	if err != nil {
		require(false, err.Error())
	}
}

type client struct {
	*meter
	slots sync.Pool
}

func (c *client) request(own *slot, due ticket) {
	own.request(due.key)
	c.finish(due)
}

func (c *client) chain() {
	for own := c.slots.Get().(*slot); ; {
		c.request(own, c.start())
	}
}

// waitForWindows keeps the goroutines of its window, whose stacks have then grown.
func (c *client) waitForWindows() {
	window := c.inFlight / c.threads
	if window == 1 {
		c.chain()
	}
	var unanswered sync.WaitGroup
	submitted := make(chan ticket, window)
	for range window {
		go func() {
			own := c.slots.Get().(*slot)
			for due := range submitted {
				c.request(own, due)
				unanswered.Done()
			}
		}()
	}
	for {
		unanswered.Add(window)
		for range window {
			submitted <- c.start()
		}
		unanswered.Wait()
	}
}

func (c *client) sendPaced(due ticket) {
	go func() {
		own := c.slots.Get().(*slot)
		c.request(own, due)
		c.slots.Put(own)
	}()
}

func runMany(count int, endless func()) {
	for range count - 1 {
		go endless()
	}
	endless()
}

func main() {
	debug.SetGCPercent(gcPercent)
	asked := parseOptions()
	began := time.Now()
	session := connect(asked)
	newSlot(asked, session).request(0) // gocql prepares a statement on its first use
	c := &client{meter: newMeter(asked, time.Since(began))}
	c.slots.New = func() any { return newSlot(asked, session) }
	switch asked.way {
	case "callback":
		runMany(asked.inFlight, c.chain)
	case "future":
		runMany(asked.threads, c.waitForWindows)
	case "paced":
		c.pace(c.sendPaced)
	case "idle":
		c.idle()
	}
	require(false, "there is no such way")
}
