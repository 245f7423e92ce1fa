paths:
  /sluice/v1/triggers:
    get:
      operationId: listTriggers
      tags: [triggers]
      summary: List triggers
      responses:
        '200':
          description: The caller's triggers that have yet to fire, or for an operator everybody's, by id.
          content: {application/json: {schema: {$ref: '#/components/schemas/TriggerList'}}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: setTrigger
      tags: [triggers]
      summary: Have a program run on the controller when something happens
      description: >-
        The program runs as the caller. Only root, SlurmUser and the daemon's owner may do this,
        unless SlurmctldParameters has allow_user_triggers.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Trigger'}}}
      responses:
        '201':
          description: The new trigger.
          content: {application/json: {schema: {$ref: '#/components/schemas/Trigger'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/triggers/{trigger}:
    delete:
      operationId: clearTrigger
      tags: [triggers]
      summary: Remove a trigger
      parameters: [{name: trigger, in: path, required: true, schema: {type: integer, format: uint32}}]
      responses:
        '204': {description: The trigger is gone.}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    TriggerList:
      type: object
      required: [triggers]
      properties:
        triggers: {type: array, items: {$ref: '#/components/schemas/Trigger'}}
    Trigger:
      type: object
      required: [event, program]
      properties:
        id: {type: integer, format: uint32, description: In replies only.}
        user: {type: string, description: 'Who set it, in replies only.'}
        uid: {type: integer, format: uint32, description: In replies only.}
        event: {type: string, description: 'fini or time, of a job; down, up, draining, drained, resume, fail or idle, of nodes; or reconfig.'}
        job: {type: integer, format: uint32, description: 'With an event of nodes, it stands for the nodes of this job.'}
        nodes: {type: string, description: A host list. Absent is any node.}
        front_end: {type: boolean, description: 'The event is one of front ends, and not of compute nodes.'}
        offset: {type: integer, format: int64, description: 'Seconds after the event, or for time before it if below zero.'}
        permanent: {type: boolean, description: It stays after it has fired.}
        program: {type: string, description: 'An absolute path and arguments. The job''s id, or the nodes, are added as the last.'}
