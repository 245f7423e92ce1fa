paths:
  /slurmdb/v0.0.39/user/{user_name}:
    parameters:
      - {name: user_name, in: path, required: true, schema: {type: string}}
    delete:
      operationId: slurmdb_delete_user
      summary: Remove a user
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_response_user_delete'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_user
      summary: Get a user
      parameters: &query
        - {name: with_deleted, in: query, schema: {type: string, enum: ['true', 'false']}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_user_info'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.39/users:
    post:
      operationId: slurmdb_update_users
      summary: Add or change users
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/db_update_users'}}}}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/status'}}}}
        default: {$ref: '#/components/responses/failure'}
    get:
      operationId: slurmdb_get_users
      summary: List users
      parameters: *query
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_user_info'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    db_response_user_delete:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        removed_users: {type: array, items: {type: string}}
    db_update_users:
      description: The users to add or change.
      type: object
      properties:
        users: {$ref: '#/components/schemas/user_list'}
    db_user_info:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        users: {$ref: '#/components/schemas/user_list'}
    user:
      description: 'A user, as accounting knows them.'
      type: object
      required: [name]
      properties:
        administrator_level: {type: array, items: {type: string, enum: [Not Set, None, Operator, Administrator]}}
        associations: {$ref: '#/components/schemas/assoc_short_list'}
        coordinators: {allOf: [$ref: '#/components/schemas/coord_list'], description: The accounts that the user manages.}
        default:
          type: object
          properties:
            account: {type: string}
            wckey: {type: string}
        flags: {type: array, items: {type: string, enum: [NONE, DELETED]}}
        name: {type: string}
        old_name: {type: string, description: 'In a request, the user to rename.'}
        wckeys: {$ref: '#/components/schemas/wckey_list'}
    user_list: {type: array, items: {$ref: '#/components/schemas/user'}}
