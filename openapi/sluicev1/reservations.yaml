paths:
  /sluice/v1/reservations:
    get:
      operationId: listReservations
      tags: [reservations]
      summary: List reservations
      responses:
        '200':
          description: The reservations that the caller may see, by name.
          content: {application/json: {schema: {$ref: '#/components/schemas/ReservationList'}}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: createReservation
      tags: [reservations]
      summary: Set nodes, cores or licences aside
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ReservationRequest'}}}
      responses:
        '201':
          description: The new reservation.
          content: {application/json: {schema: {$ref: '#/components/schemas/Reservation'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/reservations/{name}:
    get:
      operationId: getReservation
      tags: [reservations]
      summary: Get one reservation
      parameters: [{$ref: '#/components/parameters/Name'}]
      responses:
        '200':
          description: The reservation.
          content: {application/json: {schema: {$ref: '#/components/schemas/Reservation'}}}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      operationId: updateReservation
      tags: [reservations]
      summary: Change a reservation
      parameters: [{$ref: '#/components/parameters/Name'}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ReservationRequest'}}}
      responses:
        '204': {description: The reservation is changed.}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deleteReservation
      tags: [reservations]
      summary: Remove a reservation that no job uses
      parameters: [{$ref: '#/components/parameters/Name'}]
      responses:
        '204': {description: The reservation is gone.}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    ReservationList:
      type: object
      required: [reservations]
      properties:
        reservations: {type: array, items: {$ref: '#/components/schemas/Reservation'}}
    Reservation:
      type: object
      required: [name, active, start_time, end_time]
      properties:
        name: {type: string}
        active: {type: boolean}
        start_time: {type: integer, format: int64, description: 'Of the occurrence in force, or else of the next.'}
        end_time: {type: integer, format: int64}
        nodes: {type: string, description: A host list.}
        node_count: {type: integer, format: int32}
        core_count: {type: integer, format: int64}
        cpu_count: {type: integer, format: int64}
        cores_by_node: {type: array, items: {type: integer, format: int64}, description: 'For each of the nodes, where it does not take them whole.'}
        licenses: {type: string}
        tres: {type: string, description: 'As in cpu=8,license/ansys=2.'}
        partition: {type: string}
        features: {type: string}
        users: {type: array, items: {type: string}}
        groups: {type: array, items: {type: string}}
        accounts: {type: array, items: {type: string}}
        flags: {type: array, items: {type: string}}
        purge_after: {type: integer, format: int64, description: 'With PURGE_COMP, the seconds with no job that end it.'}
        comment: {type: string}
    ReservationRequest:
      description: A new reservation needs a start, an end or a duration, someone to be for, and something to hold. In a change, what is absent stays.
      type: object
      properties:
        name: {type: string, description: For a new one. It is made up if absent.}
        start_time: {type: integer, format: int64}
        end_time: {type: integer, format: int64}
        duration: {allOf: [{$ref: '#/components/schemas/Limit'}], description: In minutes. Unlimited is 365 days.}
        duration_change: {type: integer, format: int64, description: 'Minutes more, or below zero fewer.'}
        nodes: {type: string, x-go-type-skip-optional-pointer: false, description: 'A host list, or ALL.'}
        node_count: {type: integer, format: int32, minimum: 1}
        core_counts: {type: array, items: {type: integer, format: int64}, description: 'A total, or a count for each node.'}
        licenses: {type: string, x-go-type-skip-optional-pointer: false}
        partition: {type: string, x-go-type-skip-optional-pointer: false, description: Where nodes are chosen. Alone it reserves them all.}
        features: {type: string, x-go-type-skip-optional-pointer: false, description: A constraint on the nodes that are chosen.}
        users: {$ref: '#/components/schemas/NameListChange'}
        groups: {$ref: '#/components/schemas/NameListChange'}
        accounts: {$ref: '#/components/schemas/NameListChange'}
        flags:
          description: >-
            Added to those it has; with NO_ in front, removed. They are MAINT, IGNORE_JOBS, OVERLAP, FLEX, LICENSE_ONLY or ANY_NODES,
            STATIC, USER_DELETE, NO_HOLD_JOBS_AFTER_END, MAGNETIC, REPLACE, REPLACE_DOWN, TIME_FLOAT, PART_NODES,
            PURGE_COMP or PURGE_COMP=TIME, and one of HOURLY, DAILY, WEEKDAY, WEEKEND and WEEKLY.
          type: array
          items: {type: string}
        comment: {type: string, x-go-type-skip-optional-pointer: false}
    NameListChange:
      description: Who may use a reservation. In `set`, names that all begin with "-" are the only ones who may not.
      type: object
      properties:
        set: {type: array, items: {type: string}, x-go-type-skip-optional-pointer: false}
        add: {type: array, items: {type: string}}
        remove: {type: array, items: {type: string}}
