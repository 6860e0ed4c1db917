// One object of each way to be a Screen or a Mix.
import 'dart:developer';

abstract class Screen {
  Object? title;
}

class Home extends Screen {}

class Deep extends Home {}

class Fake implements Screen {
  Object? title = 'fake';
}

class SubFake extends Fake {}

mixin Mix {}

class Mixed with Mix {}

class Both extends Home with Mix {}

class Alias = Object with Mix;

class Other {}

final kept = <Object>[];

void main(List<String> args) {
  kept.addAll([Home(), Deep(), Fake(), SubFake(), Mixed(), Both(), Alias(), Other()]);
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
}
