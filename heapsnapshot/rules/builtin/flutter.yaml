# The Flutter framework. A profile build has no class hierarchy, so a class is known by the
# private fields that it has or inherits. The first rule that fits applies.
version: 1
language: dart
rules:
  - id: flutter-packages
    framework:
      - flutter
      - flutter_driver
      - flutter_goldens
      - flutter_localizations
      - flutter_test
      - flutter_web_plugins
      - fuchsia_remote_debug_protocol
      - integration_test
      - sky_engine
      # The framework itself depends on these.
      - characters
      - collection
      - material_color_utilities
      - meta
      - vector_math

  # A copy of the framework or of its engine, under whatever name.
  - id: flutter-copy
    framework-of: {name: BuildOwner, library: "*/src/widgets/framework.dart"}

  - id: flutter-engine-copy
    framework-of: {name: PlatformDispatcher, library: "*/ui.dart"}

  - id: state
    class: {fields: [_widget, _element]}
    ended:
      # One that has never been mounted has no widget yet.
      - ._element==null ._widget!=null
      # If dispose() throws, the State keeps its Element, which is defunct by then.
      - ended(._element)
    needed: needed(._element)
    noun: State
    finding: unmounted-state
    ends-with: dispose()
    ending: the State is disposed
    reruns: build(), didUpdateWidget() and didChangeDependencies()

  # It has a _lifecycleState too, so it stands before element.
  - id: binding
    class: {fields: [_transientCallbacks, _persistentCallbacks]}
    needed: always
    noun: binding
    report: never

  - id: element
    class: {fields: [_lifecycleState], if: ._lifecycleState.class==_ElementLifecycle}
    ended:
      - ._lifecycleState._name==defunct
      - ._lifecycleState._name==failed
      # An export of DevTools has no text, but unmounting also clears the widget.
      - ._widget==null unknown(._lifecycleState._name)
    needed:
      - ._lifecycleState._name==active
      - unknown(._lifecycleState._name) ._widget!=null
    noun: BuildContext
    verb: unmounted
    finding: unmounted-element
    ending: its widget leaves the tree
    note: One BuildContext can keep its whole page.
    goes-by-noun: true
    tree-node: true

  - id: route
    class: {fields: [_navigator, _popCompleter]}
    # A route that waits to be pushed has no navigator either. 24 is a Future's bits for a result.
    ended:
      - ._navigator==null ._disposeCompleter.future._state&24
      - ._navigator==null ._transitionCompleter.future._state&24
    needed: ._navigator!=null
    noun: Route
    report: if-large

  # An entry without an overlay may just as well wait to be inserted.
  - id: overlay-entry
    class: {fields: [builder, _overlay, _maintainState]}
    ended: ._disposedByOwner==true
    noun: OverlayEntry
    report: never

  - id: image
    class: {fields: [_image, _disposed], library: ["*ui", "*ui.dart"]}
    ended: ._disposed==true
    noun: Image
    report: never

  # Without asserts, _debugDisposed is always false, and nothing else is proof.
  - id: render-object
    class: {fields: [parentData, _needsLayout, _owner]}
    ended: ._debugDisposed==true
    needed: ._owner!=null
    # One that has constraints has been laid out, and so was attached once.
    abandoned: ._owner==null ._constraints!=null
    abandoned-verb: detached
    noun: RenderObject
    report: if-large
    ends-with: detach()

  - id: animation-controller
    class: {fields: [_ticker, _simulation, _lastElapsedDuration]}
    ended: ._ticker==null
    noun: AnimationController
    report: never

  - id: scroll-position
    class: {fields: [_activity, isScrollingNotifier]}
    ended: ._activity==null
    noun: ScrollPosition
    report: never

  - id: layer
    class: {fields: [_refCount, _engineLayer, _debugDisposed]}
    ended: ._debugDisposed==true
    noun: Layer
    report: never

  # Focus nodes and most controllers are ChangeNotifiers too.
  - id: change-notifier
    class: {fields: [_listeners, _notificationCallStackDepth]}
    ended: ._debugDisposed==true
    noun: ChangeNotifier
    report: if-large
    ends-with: dispose()

  - id: flutter-plumbing
    plumbing:
      from: framework
      name: [ObserverList, HashedObserverList, _FrameCallbackEntry, Ticker, _WidgetTicker, TickerFuture, ImageStreamListener, _TaskEntry, HeapPriorityQueue]

  - id: debug-fields
    class: {from: framework}
    debug-only: [debug*, _debug*]

  - id: engine-debug-fields
    class: {library: "dart:ui"}
    debug-only: [debug*, _debug*]

  - id: widget-inspector
    class: {from: framework, library: "*/widget_inspector.dart"}
    debug-only: "*"

  # Whatever a scheduled Ticker leads to, the mistake is that it still runs.
  - id: running-animation
    under:
      - field: _transientCallbacks
      - fields: [callback]
        if: .callback.this._onTick.this.class==AnimationController or .callback.this._onTick.this._simulation!=null
    identity: animation
    culprit: the Ticker of a running AnimationController
    noun: running AnimationController
    fix: Dispose the AnimationController {when}. While it runs, the scheduler holds it and its listeners.

  - id: running-ticker
    under:
      - field: _transientCallbacks
      - {fields: [callback], if: .callback.this._onTick!=null}
    identity: ticker
    culprit: a running Ticker
    noun: running Ticker
    fix: Dispose the Ticker {when}.

  # The engine holds these.
  - id: channel-handler
    through: {function: ["*Channel.setMethodCallHandler", "*Channel.setMessageHandler"]}
    identity: channel
    culprit: the handler of a {class}
    noun: channel handler
    fix: Call {method}(null) on the {class} {when}.

  - id: binding-observer
    class: {fields: [_buildOwner]}
    field: _observers
    culprit: WidgetsBinding._observers
    noun: observer
    undo: WidgetsBinding.instance.removeObserver(this)

  - id: persistent-frame-callback
    field: _persistentCallbacks
    culprit: SchedulerBinding._persistentCallbacks
    noun: frame callback
    fix: A persistent frame callback can never be removed. Add one for the whole app, or use a Ticker and dispose it.

  - id: post-frame-callback
    field: _postFrameCallbacks
    culprit: SchedulerBinding._postFrameCallbacks
    noun: post-frame callback
    fix: A post-frame callback stays until the next frame. If it adds itself again, stop doing so once its owner is disposed.

  - id: frame-callback
    field: _transientCallbacks
    culprit: SchedulerBinding._transientCallbacks
    noun: frame callback
    undo: SchedulerBinding.instance.cancelFrameCallbackWithId(id)

  - id: timings-callback
    field: _timingsCallbacks
    culprit: SchedulerBinding._timingsCallbacks
    noun: timings callback
    undo: SchedulerBinding.instance.removeTimingsCallback({callback})

  - id: pointer-route
    field: _globalRoutes
    noun: pointer route
    undo: pointerRouter.removeGlobalRoute({callback})

  - id: key-handler
    class: {fields: [_pressedKeys]}
    field: _handlers
    noun: key handler
    undo: HardwareKeyboard.instance.removeHandler({callback})

  - id: raw-key-listener
    class: {fields: [_keysPressed]}
    field: _listeners
    noun: key listener
    undo: RawKeyboard.instance.removeListener({callback})

  - id: highlight-mode-listener
    class: {fields: [_highlightMode]}
    field: _listeners
    noun: listener
    undo: FocusManager.instance.removeHighlightModeListener({callback})

  - id: image-listener
    class: {fields: [_currentImage]}
    field: _listeners
    noun: image listener
    undo: removeListener on the ImageStream

  - id: notifier-listener
    class: {fields: [_notificationCallStackDepth]}
    field: _listeners
    noun: listener
    undo: removeListener({callback})

  - id: animation-listener
    class: {fields: [_statusListeners]}
    field: _listeners
    noun: listener
    undo: removeListener({callback})

  - id: status-listener
    field: _statusListeners
    noun: status listener
    undo: removeStatusListener({callback})

  - id: system-fonts-listener
    field: _systemFontsCallbacks
    noun: listener
    undo: systemFonts.removeListener({callback})

  - id: snack-bar
    field: _snackBars
    noun: SnackBar
    fix: >-
      A SnackBar waits in a queue until those before it have gone, and holds its action.
      Call clearSnackBars() on the ScaffoldMessenger before you show another, and when its page goes.

  - id: material-banner
    field: _materialBanners
    noun: MaterialBanner
    undo: clearMaterialBanners() on the ScaffoldMessenger

  - id: will-pop-callback
    field: _willPopCallbacks
    noun: callback
    undo: removeScopedWillPopCallback({callback})

  # A RouteObserver has no other field, so it goes by what this one is.
  - id: route-subscriber
    class: {fields: [_listeners], if: ._listeners.type~RouteAware}
    field: _listeners
    noun: route subscriber
    undo: unsubscribe(this) on the RouteObserver
