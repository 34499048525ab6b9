// The same service on pravo.#Value, which needs no provider.
package demo

import "pravo.dev/pravo"

workers: int & >=1 & <=16
workers: 2

port: pravo.#Value & {input: 26720}

config: pravo.#Value & {
	input: "port = \(port.output), workers = \(workers)"
}

address: pravo.#Output & {value: "localhost:\(port.output)"}
capacity: pravo.#Output & {value: workers * 100}
