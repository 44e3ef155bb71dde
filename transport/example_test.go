package transport_test

import (
	"fmt"

	"engram/transport"
)

func ExampleCheckName() {
	fmt.Println(transport.CheckName("region", "bay 1"))
	fmt.Println(transport.CheckName("region", "bay #1"))
	// Output:
	// <nil>
	// region name "bay #1" cannot go in an MQTT topic: remove each / + and #
}
