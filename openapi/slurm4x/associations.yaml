components:
  schemas:
    assoc_short:
      description: What names an association.
      type: object
      required: [user]
      properties:
        account: {type: string}
        cluster: {type: string}
        partition: {type: string}
        user: {type: string, description: Empty in an account's own association.}
        id: {type: integer, format: int32}
