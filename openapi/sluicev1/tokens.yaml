paths:
  /sluice/v1/tokens:
    post:
      operationId: createToken
      tags: [tokens]
      summary: Make a token
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/TokenRequest'}}}
      responses:
        '200':
          description: The token. This is the only reply that holds its secret.
          content: {application/json: {schema: {$ref: '#/components/schemas/Token'}}}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: listTokens
      tags: [tokens]
      summary: List your tokens that are in force; an administrator sees everyone's
      responses:
        '200':
          description: The tokens.
          content: {application/json: {schema: {$ref: '#/components/schemas/TokenList'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/tokens/{id}:
    delete:
      operationId: revokeToken
      tags: [tokens]
      summary: Revoke a token, and all that were made with it
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        '204': {description: The token no longer works.}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    TokenRequest:
      type: object
      properties:
        user: {type: string, description: The default is the caller. Only an administrator may name another.}
        lifespan: {allOf: [{$ref: '#/components/schemas/Limit'}], description: In seconds. The default is 1800.}
        read_only: {type: boolean}
        note: {type: string, description: What the token is for.}
    Token:
      type: object
      required: [id]
      properties:
        id: {type: string}
        token: {type: string, description: 'The secret, a JWT.'}
        user: {type: string, description: Absent in a join token.}
        read_only: {type: boolean}
        note: {type: string}
        created_by: {type: string}
        create_time: {type: integer, format: int64}
        expire_time: {type: integer, format: int64, description: Absent for a token that does not expire.}
    TokenList:
      type: object
      required: [tokens]
      properties:
        tokens: {type: array, items: {$ref: '#/components/schemas/Token'}}
