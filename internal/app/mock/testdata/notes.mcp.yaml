server: {url: <<env.URL>>}
defaults:
  protocol: [2024-11-05, 2025-06-18, 2025-11-25, 2026-07-28]
tests:
  - name: is the recorded server
    assert: server.name == "notes"

  - name: answers in order, and then repeats the last
    steps:
      - {tool: count, result: {equals: "0"}}
      - {tool: add, arguments: {rank: 1.50, text: milk}, assert: 'count(notifications, .method == "notifications/progress") == 1'}
      - {tool: count, result: {equals: "1"}}
      - {tool: count, result: {equals: "1"}}

  - name: takes any secret where one is masked
    steps:
      - {tool: search, arguments: {key: k1, url: "db://ann:p4ss@host/notes"}, result: {equals: found}}
      - {tool: search, arguments: {key: k1, url: "db://bob:p4ss@host/notes"}, error: {contains: was not recorded}}

  - name: shows the nearest recording
    steps:
      - {tool: add, arguments: {text: eggz}, error: {contains: 'arguments.text: recorded "eggs", got "eggz"'}}
      - {tool: delete, error: {contains: "arguments.id: recorded 1, got nothing"}}
      - {resource: "notes://2", error: {contains: 'uri: recorded "notes://1", got "notes://2"'}}
      - {resource: "notes://9", error: {contains: no such note}}

  - name: the answer to a question picks the recording
    client: {elicitation: [{action: accept, content: {sure: true}}, {action: decline}, {action: accept, content: {sure: false}}]}
    steps:
      - {tool: delete, arguments: {id: 1}, result: {equals: deleted}}
      - {tool: delete, arguments: {id: 1}, result: {equals: kept}}
      - {tool: delete, arguments: {id: 1}, error: {contains: "answer.content.sure: recorded true, got false"}}
    protocol: [2025-06-18, 2026-07-28]

  - name: asks what was recorded in rounds or in a task
    client: {elicitation: {action: accept, content: {sure: true}}}
    steps:
      - {tool: publish, result: {equals: published}, assert: 'map(serverRequests, .params.message) == ["Sure?"]'}
      - {tool: export, result: {equals: exported}, assert: (task != nil) == (protocol == "2025-11-25")}
      - {tool: import, result: {equals: imported}, assert: (task != nil) == (protocol == "2026-07-28")}
    protocol: [2025-06-18, 2025-11-25, 2026-07-28]

  - name: a task goes through its statuses
    client: {elicitation: {action: accept, content: {sure: true}}}
    tool: export
    task: true
    assert: task.statuses == ["working", "input_required", "completed"]
    protocol: [2025-11-25, 2026-07-28]

  - name: takes any model's words, and needs no roots
    client: {sampling: {text: Groceries.}}
    tool: summarize
    result: {equals: summarized}

  - name: refuses a client that cannot answer
    tool: summarize
    error: {contains: does not declare sampling}

  - name: a link is text where there are no links
    tool: link
    assert: (content[0].type == "text") == (protocol < "2025-06-18")

  - name: announces a change to those who subscribed
    steps:
      - request: {method: resources/subscribe, params: {uri: "notes://1"}}
      - {tool: add, arguments: {text: milk, rank: 1.5}}
      - wait: {notification: notifications/resources/updated, for: 1m}
