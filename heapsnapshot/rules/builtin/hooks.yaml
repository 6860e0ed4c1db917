# flutter_hooks 0.20 and 0.21.
version: 1
language: dart
rules:
  - id: hook-state
    class: {library: "package:flutter_hooks/", fields: [_element, _hook]}
    ended: ended(._element)
    noun: HookState
    report: if-large
    ends-with: dispose()

  - id: hook-cleanup
    made-in: {extends: [HookWidget, HookConsumerWidget]}
    when: in the function that you return from useEffect

  # By convention, the name of a hook of one's own starts with use.
  - id: custom-hook-cleanup
    made-in: {function: use*, if: "function~'in use[A-Z]'"}
    along-with: flutter_hooks
    when: in the function that you return from useEffect
