paths:
  /agent/v1/sessions/{session}/orders:
    post:
      operationId: answerOrder
      summary: Report how an order to a node went
      parameters:
        - $ref: '#/components/parameters/Session'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/OrderResult'}}}
      responses:
        '204': {description: 'It is committed, or is no longer wanted.'}
        default: {$ref: '#/components/responses/Refused'}
components:
  schemas:
    Desired:
      properties:
        orders: {type: array, items: {$ref: '#/components/schemas/NodeOrder'}, description: 'One may come again, and is carried out once.'}
    NodeOrder:
      description: Programs to run for a node, in turn, up to the first that fails. They change its features, list them, or reboot it.
      type: object
      required: [node, turn, commands, timeout]
      properties:
        node: {type: string}
        turn: {type: integer, format: int64, description: Tells the node's orders apart.}
        commands: {type: array, items: {type: array, items: {type: string}}, description: Each is a program and its arguments.}
        timeout: {type: integer, format: int64, description: Seconds for each.}
    OrderResult:
      type: object
      required: [node, turn]
      properties:
        node: {type: string}
        turn: {type: integer, format: int64}
        words: {type: array, items: {type: string}, description: What the programs with no argument printed.}
        failure: {type: string}
