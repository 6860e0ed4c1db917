// No source map has this file, for it has no code of its own.
library store.search;

import 'dart:async';

import 'package:flutter/widgets.dart';

import 'main.dart';

part 'search/pages.dart';
