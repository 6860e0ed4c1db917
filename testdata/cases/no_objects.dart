// Right answer: Dialog and Link exist and have no objects, so a check of them passes. The SDK has a _Link too.
import 'dart:developer';

class Dialog {
  final title = 'Hello';
}

class Link {}

class Cache {
  static final entries = [1];
}

class Screen {}

class Home extends Screen {}

class Job {
  Dialog? owner;
  final screen = Home();
}

final job = Job();

void main(List<String> args) {
  print([job, Cache.entries]);
  NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r3.heapsnapshot');
}
