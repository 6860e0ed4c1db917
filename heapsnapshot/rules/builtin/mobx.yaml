# MobX 1 and 2.
version: 1
language: dart
rules:
  - id: mobx-reaction
    class: {library: "package:mobx/", name: ReactionImpl}
    ended: ._isDisposed==true
    noun: reaction
    report: never

  - id: mobx-plumbing
    plumbing: {library: "package:mobx/", name: [ReactionImpl, Listeners, Interceptors]}

  - id: mobx-observer
    made-by: [reaction, autorun, when]
    through: {library: "package:mobx/", name: ReactionImpl}
    culprit: the observers of {holder}
    noun: reaction
    ends-with: call()
    fix: Keep the ReactionDisposer that {maker} gets from reaction(), autorun() or when(), and call it {when}.

  - id: mobx-listener
    made-by: [observe, intercept]
    through: {library: "package:mobx/", name: [Listeners, Interceptors]}
    culprit: the listeners of {holder}
    noun: listener
    ends-with: call()
    fix: Keep the function that {maker} gets from observe() or intercept(), and call it {when}.
