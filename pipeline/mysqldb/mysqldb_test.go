package mysqldb

import (
	"testing"
	"time"
)

func TestNoStatementWaitsForEver(t *testing.T) {
	for query, want := range map[string]time.Duration{"": silence, "?readTimeout=5m": 5 * time.Minute} {
		config, err := parseAddress("mysql://writer@db/site" + query)
		if err != nil {
			t.Fatal(err)
		}
		if config.ReadTimeout != want || config.WriteTimeout != silence {
			t.Errorf("%q: reads wait %v and writes %v", query, config.ReadTimeout, config.WriteTimeout)
		}
	}
}

func TestARetiredParameterIsAnError(t *testing.T) {
	if _, err := parseAddress("mysql://writer@db/site?strict=true"); err == nil {
		t.Error("strict was accepted")
	}
}
