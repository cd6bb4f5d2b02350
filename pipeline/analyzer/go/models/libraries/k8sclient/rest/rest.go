// Package rest models only how client-go tells whether it runs in a cluster.
package rest

import (
	"models/support/fault"
	"os"

	"models/host"
)

var ErrNotInCluster = fault.New("it does not run in a cluster")

func InClusterConfig() (any, error) {
	if os.Getenv("KUBERNETES_SERVICE_HOST") == "" || os.Getenv("KUBERNETES_SERVICE_PORT") == "" {
		return nil, ErrNotInCluster
	}
	const reason = "depends on the cluster"
	return host.Unknown[any](host.MachineState, reason), host.Unknown[error](host.MachineState, reason)
}
