components:
  schemas:
    csv_string: {type: array, items: {type: string}}
    float64_no_val_struct:
      description: A fraction that may be unset or unlimited. A request may give a plain number in its place.
      type: object
      properties:
        set: {type: boolean}
        infinite: {type: boolean}
        number: {type: number, format: double}
    hostlist: {type: array, items: {type: string}}
    hostlist_string: {type: array, items: {type: string}}
    string_array: {type: array, items: {type: string}}
    string_list: {type: array, items: {type: string}}
    tres:
      description: An amount of one trackable resource.
      type: object
      required: [type]
      properties:
        type: {type: string, description: 'Such as cpu, mem, node, billing, gres or license.'}
        name: {type: string, description: 'Which one of its type, such as gpu.'}
        id: {type: integer, format: int32}
        count: {type: integer, format: int64, description: 'The amount; of mem, in megabytes.'}
    tres_list: {type: array, items: {$ref: '#/components/schemas/tres'}}
    uint16_no_val_struct:
      description: A whole number that may be unset or unlimited. A request may give a plain number in its place.
      type: object
      x-go-type: limit.Limit
      x-go-type-import: {path: sluice/internal/limit}
      properties:
        set: {type: boolean}
        infinite: {type: boolean}
        number: {type: integer, format: int32}
    uint32_no_val_struct:
      description: A whole number that may be unset or unlimited. A request may give a plain number in its place.
      type: object
      x-go-type: limit.Limit
      x-go-type-import: {path: sluice/internal/limit}
      properties:
        set: {type: boolean}
        infinite: {type: boolean}
        number: {type: integer, format: int32}
    uint64_no_val_struct:
      description: A whole number that may be unset or unlimited. A request may give a plain number in its place.
      type: object
      x-go-type: limit.Limit
      x-go-type-import: {path: sluice/internal/limit}
      properties:
        set: {type: boolean}
        infinite: {type: boolean}
        number: {type: integer, format: int64}
