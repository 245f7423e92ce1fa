paths:
  /sluice/v1/join-tokens:
    post:
      operationId: createJoinToken
      tags: [agents]
      summary: Make a token with which hosts join the cluster
      description: It is listed and revoked like any other token.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/JoinTokenRequest'}}}
      responses:
        '200':
          description: The token.
          content: {application/json: {schema: {$ref: '#/components/schemas/Token'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/certificates:
    post:
      operationId: issueCertificate
      tags: [agents]
      summary: Trade a join token, or a certificate that is still good, for a new certificate
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/CertificateRequest'}}}
      responses:
        '200':
          description: The certificate.
          content: {application/json: {schema: {$ref: '#/components/schemas/Certificate'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/agents:
    get:
      operationId: listAgents
      tags: [agents]
      summary: List the hosts that have joined
      responses:
        '200':
          description: The agents.
          content: {application/json: {schema: {$ref: '#/components/schemas/AgentList'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/agents/{id}:
    delete:
      operationId: revokeAgent
      tags: [agents]
      summary: Revoke an agent's certificates
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        '204': {description: The agent is shut out.}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    JoinTokenRequest:
      type: object
      required: [role]
      properties:
        role: {type: string, enum: [node, login], x-go-type: string}
        nodes: {type: string, description: 'For the role node, a host list of the names that may be taken.'}
        dynamic: {type: boolean, description: The agent may create those of its nodes that do not exist.}
        trusted: {type: boolean, description: 'The agent may speak for any user, root included, with all that user''s rights.'}
        lifespan: {allOf: [{$ref: '#/components/schemas/Limit'}], description: In seconds. The default is 3600.}
    CertificateRequest:
      type: object
      required: [request]
      properties:
        request: {type: string, description: 'A PKCS 10 request, as PEM.'}
        host: {type: string, description: 'On joining, the host''s own name, for people to read.'}
        nodes: {type: string, description: 'On joining, a host list of the nodes that it serves.'}
    Certificate:
      type: object
      required: [certificate, authority]
      properties:
        certificate: {type: string, description: As PEM.}
        authority: {type: string, description: As PEM.}
    AgentList:
      type: object
      required: [agents]
      properties:
        agents: {type: array, items: {$ref: '#/components/schemas/Agent'}}
    Agent:
      type: object
      required: [id, role]
      properties:
        id: {type: string}
        host: {type: string}
        role: {type: string, enum: [node, login], x-go-type: string}
        nodes: {type: string}
        dynamic: {type: boolean, description: The agent may create those of its nodes that do not exist.}
        trusted: {type: boolean}
        join_time: {type: integer, format: int64}
        expire_time: {type: integer, format: int64, description: Of its newest certificate.}
