// Package health keeps a node's faults as coded conditions, so that one cause is one alarm.
//
// A fault is logged when it begins and when it ends, however often it is reported in between. A Tracker is safe for
// concurrent use.
package health
