// Runs the store on the VM, and dumps its heap to the file that the argument names.
import 'dart:developer';
import 'dart:io';

import 'package:store/main.dart';

Future<void> main(List<String> args) async {
  await browse();
  NativeRuntime.writeHeapSnapshotToFile(args[0]);
  exit(0);
}
