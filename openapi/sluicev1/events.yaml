paths:
  /sluice/v1/events:
    get:
      operationId: streamEvents
      tags: [events]
      summary: Follow what happens to jobs, steps and nodes
      description: >-
        Server-sent events, in the order of their commits. Each has an id, its type as the event name, and an Event
        as its data. A stream that cannot go on from Last-Event-ID, or has none, starts with the order to list what
        you follow: reset or ready. Every 15 s comes an id with no data, which is as good to resume from.
        A job's filter passes an event if it holds before or after the change.
      parameters:
        - {name: Last-Event-ID, in: header, schema: {type: string}, description: The last id received.}
        - {name: types, in: query, explode: false, schema: {type: array, items: {type: string, enum: [job, step, node], x-go-type: string}}, description: The default is job.}
        - {name: ids, in: query, explode: false, schema: {type: array, items: {type: string}}, description: 'Job ids, as in a list.'}
        - {name: users, in: query, explode: false, schema: {type: array, items: {type: string}}, description: Names or numbers.}
        - {name: groups, in: query, explode: false, schema: {type: array, items: {type: string}}, description: Names or numbers.}
        - {name: accounts, in: query, explode: false, schema: {type: array, items: {type: string}}}
        - {name: qos, in: query, explode: false, schema: {type: array, items: {type: string}}}
        - {name: names, in: query, explode: false, schema: {type: array, items: {type: string}}, description: Job names.}
        - {name: states, in: query, explode: false, schema: {type: array, items: {type: string}}, description: 'Of jobs, as in queue_state.'}
        - {name: reservations, in: query, explode: false, schema: {type: array, items: {type: string}}}
        - {name: wckeys, in: query, explode: false, schema: {type: array, items: {type: string}}}
        - {name: partitions, in: query, explode: false, schema: {type: array, items: {type: string}}, description: Of jobs and of nodes.}
        - {name: nodes, in: query, schema: {type: string}, description: 'A host list: these nodes, and the jobs on them.'}
        - name: fields
          in: query
          explode: false
          schema: {type: array, items: {type: string}}
          description: >-
            The fields of Job to send, but for steps and usage. The default is those that name the job and tell its
            state, times, nodes and exit.
        - {name: timeout, in: query, schema: {type: integer, format: int32, minimum: 0}, description: End the stream after so many seconds. Zero is never.}
      responses:
        '200':
          description: The stream.
          content: {text/event-stream: {schema: {type: string}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    Event:
      type: object
      required: [id, type, time]
      properties:
        id: {type: string, description: To resume from.}
        type:
          type: string
          x-go-type: string
          description: >-
            job, step or node; ready, which opens a new stream; or reset, which says that events were lost.
            After ready or reset, list what you follow. Pass over a type that you do not know.
        time: {type: integer, format: int64}
        changes:
          type: array
          items: {type: string}
          description: >-
            What one commit did, in order. To a job: submitted, requeued, held, released, started, suspended, resumed,
            updated, ended, and finished once its nodes are clean and no attempt follows. To a step: started or ended.
            To a node: updated.
        job: {allOf: [{$ref: '#/components/schemas/Job'}], x-go-type-skip-optional-pointer: false, description: 'The job after the change, or the step''s job.'}
        step: {allOf: [{$ref: '#/components/schemas/Step'}], x-go-type-skip-optional-pointer: false}
        node: {allOf: [{$ref: '#/components/schemas/Node'}], x-go-type-skip-optional-pointer: false}
        detail: {type: string, description: Why there is a reset.}
