package main

import (
	"math/big"
	"net"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"gopkg.in/inf.v0"
)

// rowReader has a variable for each column, which Scan overwrites. Text goes into a reused slice of
// bytes, gocql's nearest thing to a view. Tallies are those of ../workload.hpp.
type rowReader struct {
	targets []any
	tallies []func() int
}

func (r *rowReader) tallyRows(rows *gocql.Iter) (sum int) {
	for rows.Scan(r.targets...) {
		for _, tally := range r.tallies {
			sum += tally()
		}
	}
	return sum
}

// newRowReader learns the types from an answer. With seesNulls it tells null from zero.
func newRowReader(columns []gocql.ColumnInfo, seesNulls bool) *rowReader {
	reader := &rowReader{}
	for place, column := range columns {
		isKey := place == 0
		reader.addColumn(column.TypeInfo, seesNulls && !isKey)
	}
	return reader
}

func add[T any](reader *rowReader, isNullable bool, tally func(*T) int) {
	target := new(T)
	if isNullable {
		reader.targets = append(reader.targets, &target)
	} else {
		reader.targets = append(reader.targets, target)
	}
	reader.tallies = append(reader.tallies, func() int {
		if target == nil {
			return 0
		}
		return tally(target)
	})
}

func integer[T int8 | int16 | int32 | int64](value *T) int { return int(*value) }
func length[T []byte | []float32 | string](value *T) int   { return len(*value) }
func other[T any](*T) int                                  { return 1 }

func items[T any](tally func(*T) int) func(*[]T) int {
	return func(all *[]T) (sum int) {
		for index := range *all {
			sum += tally(&(*all)[index])
		}
		return sum
	}
}

func entries(all *map[string]int64) (sum int) {
	for key, mapped := range *all {
		sum += len(key) + int(mapped)
	}
	return sum
}

func (r *rowReader) addColumn(of gocql.TypeInfo, isNullable bool) {
	switch of.Type() {
	case gocql.TypeTinyInt:
		add(r, isNullable, integer[int8])
	case gocql.TypeSmallInt:
		add(r, isNullable, integer[int16])
	case gocql.TypeInt:
		add(r, isNullable, integer[int32])
	case gocql.TypeBigInt:
		add(r, isNullable, integer[int64])
	case gocql.TypeVarchar, gocql.TypeText, gocql.TypeAscii, gocql.TypeBlob:
		add(r, false, length[[]byte]) // null is a nil slice
	case gocql.TypeFloat:
		add(r, isNullable, other[float32])
	case gocql.TypeDouble:
		add(r, isNullable, other[float64])
	case gocql.TypeBoolean:
		add(r, isNullable, other[bool])
	case gocql.TypeTimestamp, gocql.TypeTime:
		add(r, isNullable, other[int64])
	case gocql.TypeDate:
		add(r, isNullable, other[time.Time])
	case gocql.TypeDuration:
		add(r, isNullable, other[gocql.Duration])
	case gocql.TypeUUID, gocql.TypeTimeUUID:
		add(r, isNullable, other[gocql.UUID])
	case gocql.TypeInet:
		add(r, isNullable, other[net.IP])
	case gocql.TypeVarint:
		add(r, isNullable, other[big.Int])
	case gocql.TypeDecimal:
		add(r, isNullable, other[inf.Dec])
	case gocql.TypeList:
		add(r, false, items(integer[int32]))
	case gocql.TypeSet:
		add(r, false, items(length[string]))
	case gocql.TypeMap:
		add(r, false, entries)
	case gocql.TypeTuple:
		for _, part := range of.(gocql.TupleTypeInfo).Elems {
			r.addColumn(part, isNullable)
		}
	case gocql.TypeUDT:
		if of.(gocql.UDTTypeInfo).Name == "place" {
			add(r, isNullable, (*place).tally)
		} else {
			add(r, isNullable, (*person).tally)
		}
	default:
		add(r, false, length[[]float32])
	}
}

// The user types unmarshal themselves, which is faster than gocql's reflection over a struct.

type place struct {
	street []byte
	zip    int32
	height float64
}

func (p *place) tally() int { return len(p.street) + int(p.zip) + 1 }

func (p *place) UnmarshalUDT(field string, of gocql.TypeInfo, data []byte) error {
	switch field {
	case "street":
		return gocql.Unmarshal(of, data, &p.street)
	case "zip":
		return gocql.Unmarshal(of, data, &p.zip)
	default:
		return gocql.Unmarshal(of, data, &p.height)
	}
}

type person struct {
	name    []byte
	home    place
	earlier []place
}

func (p *person) tally() int {
	return len(p.name) + p.home.tally() + items((*place).tally)(&p.earlier)
}

func (p *person) UnmarshalUDT(field string, of gocql.TypeInfo, data []byte) error {
	switch field {
	case "name":
		return gocql.Unmarshal(of, data, &p.name)
	case "home":
		return gocql.Unmarshal(of, data, &p.home)
	default:
		return gocql.Unmarshal(of, data, &p.earlier)
	}
}

type ownedRow struct {
	id, ts int64
	score  float64
	flag   bool
	name   string
	tag    gocql.UUID
}

// tallyOwned keeps all the rows of the page at once.
func tallyOwned(rows *gocql.Iter) (sum int) {
	kept := make([]ownedRow, rows.NumRows())
	for index := range kept {
		row := &kept[index]
		rows.Scan(&row.id, &row.ts, &row.score, &row.flag, &row.name, &row.tag)
		sum += int(row.id) + len(row.name) + 4
	}
	return sum
}
