# Dart's SDK. The order of the registrations matters where plumbing is nested: the subscription
# to a Stream.periodic is what a program can cancel, not its timer.
version: 1
language: dart
rules:
  # The bits of its _state: 8 is cancelled.
  - id: stream-subscription
    class: {from: sdk, fields: [_cancelFuture]}
    ended: ._state&8
    noun: StreamSubscription
    verb: cancelled
    report: never

  # 1 is subscribed, 2 cancelled and 4 closed. One that is closed still delivers what it has to its listener.
  - id: stream-controller
    class: {from: sdk, fields: [_varData]}
    ended: ._state&6 not ._state&1
    noun: StreamController
    verb: closed or cancelled
    report: never

  - id: broadcast-controller
    class: {from: sdk, fields: [_firstSubscription]}
    ended: ._state&4 ._firstSubscription==null
    noun: StreamController
    verb: closed
    report: never

  # The SDK keeps one timer that never ran as a sentinel, with a negative id.
  - id: timer
    class: {from: sdk, fields: [_wakeupTime]}
    ended:
      - ._callback==null ._id>=0
      - ._callback==null unknown(._id)
    noun: Timer
    verb: finished or cancelled
    report: never

  # 24 is a Future's bits for a result.
  - id: io-sink
    class: {from: sdk, fields: [_controllerInstance]}
    ended: ._isClosed==true ._doneCompleter.future._state&24
    noun: IOSink
    verb: closed
    report: never

  - id: random-access-file
    class: {from: sdk, fields: [_asyncDispatched]}
    ended: .closed==true
    noun: RandomAccessFile
    verb: closed
    report: never

  - id: http-client
    class: {from: sdk, fields: [_connectionTargets]}
    ended: ._closing==true
    noun: HttpClient
    verb: closed
    report: never

  # A class of the program's own that notes its end. Whatever has a lifecycle above goes by that.
  - id: own-disposed-flag
    class: {from: program, any-field: [_disposed, _isDisposed, disposed, isDisposed]}
    ended: ._disposed==true or ._isDisposed==true or .disposed==true or .isDisposed==true
    open: always
    report: if-large

  # A public "closed" is as often a fact of the program's domain, as of a shop or a ticket.
  - id: own-closed-flag
    class: {from: program, any-field: [_closed, _isClosed]}
    ended: ._closed==true or ._isClosed==true
    open: always
    verb: closed
    report: if-large

  # A Finalizer whose token leads to the object that it watches.
  - id: finalizer-token
    through: {from: sdk, name: FinalizerEntry}
    code: finalizer-token

  # Zones of which each was forked from the one before.
  - id: nested-zones
    through: {from: sdk, name: _CustomZone}
    code: nested-zones

  # Messages that wait for an isolate.
  - id: unread-messages
    ends-by-itself: true
    code: unread-messages

  # Events that a stream has not delivered.
  - id: queued-events
    ends-by-itself: true
    through: {from: sdk, name: [_PendingEvents, _StreamImplEvents]}
    code: queued-events

  # The connections that an HttpClient keeps for reuse.
  - id: http-connection
    ends-by-itself: true
    code: http-connection

  - id: open-subscription
    through: {from: sdk, fields: [_cancelFuture]}
    code: subscription
    made-by: [listen, forEach]

  # dart2wasm can leave a subscription without a class, so that only the function which its timer calls tells.
  - id: web-periodic-stream
    through:
      - {from: sdk, function: Stream.periodic}
      - {from: sdk, name: _PeriodicTimer}
    made-by: [listen, forEach]
    identity: periodic stream
    culprit: a subscription to a Stream.periodic, whose Timer runs
    noun: stream subscription
    ends-with: cancel()
    fix: Keep the subscription that {maker} gets from listen(), and cancel it {when}.

  - id: periodic-timer
    through: {from: sdk, name: _Timer, if: ._callback!=null ._repeating==true}
    made-by: periodic
    identity: periodic timer
    culprit: a periodic Timer
    noun: periodic Timer
    ends-with: cancel()
    fix: Keep the Timer that {maker} starts, and cancel it {when}. A periodic one never ends by itself.

  # On the web, a periodic timer has a class of its own.
  - id: web-periodic-timer
    through: {from: sdk, name: [_PeriodicTimer, _TimerImpl$periodic_closure]}
    made-by: periodic
    identity: periodic timer
    culprit: a periodic Timer
    noun: periodic Timer
    ends-with: cancel()
    fix: Keep the Timer that {maker} starts, and cancel it {when}. A periodic one never ends by itself.

  - id: future-delayed
    ends-by-itself: true
    through:
      - {from: sdk, function: Future.delayed}
      - {from: sdk, extends: _Timer, if: ._callback!=null}
    made-by: delayed
    identity: delay
    culprit: the Timer of a Future.delayed
    noun: pending call
    remark: of Future.delayed
    fix: A Future.delayed cannot be cancelled, and keeps its callback alive until it fires. Use a Timer in {maker} and cancel it {when}, or if it is in a loop, end the loop then.

  - id: future-timeout
    ends-by-itself: true
    through:
      - {from: sdk, function: _Future.timeout}
      - {from: sdk, extends: _Timer, if: ._callback!=null}
    made-by: timeout
    identity: timeout
    culprit: the Timer of a Future.timeout
    noun: pending timeout
    fix: A timeout keeps its callbacks alive until it fires or its future completes. Complete that future {when}, or make the limit shorter.

  - id: pending-timer
    ends-by-itself: true
    through: {from: sdk, extends: _Timer, if: ._callback!=null}
    made-by: Timer
    identity: timer
    culprit: a pending Timer
    noun: pending Timer
    ends-with: cancel()
    fix: Keep the Timer that {maker} starts, and cancel it {when}. Until it fires, it keeps its callback alive.

  # What waits for a Future that has not completed.
  - id: future-callback
    ends-by-itself: true
    code: future-callback
    made-by: [then, whenComplete, catchError, onError]

  - id: open-port
    through: {from: sdk, name: [_RawReceivePort, _RawReceivePortImpl]}
    code: open-port
