# rxdart 0.27 and 0.28. Its subjects and operators are built on the SDK's subscriptions, whose rules apply.
version: 1
language: dart
rules:
  - id: rxdart-plumbing
    plumbing: {library: "package:rxdart/"}

  - id: rxdart-replay
    through: {library: "package:rxdart/", name: ReplaySubject, field: _queue, if: ._maxSize==null}
    noun: replayed event
    fix: A ReplaySubject keeps every event for later listeners. Give {holder} a maxSize, or make it a BehaviorSubject.

  - id: rxdart-composite
    through: {library: "package:rxdart/", name: CompositeSubscription}
    noun: subscription
    fix: Call remove() on {holder} for each subscription that is no longer needed, or clear() for all, {when}.
