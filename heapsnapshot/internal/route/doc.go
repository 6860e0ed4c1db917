// Package route finds one path for each object, and sorts objects by how they are held.
//
//   - A [Forest] is the paths: a spanning tree of the heap, found breadth first.
//   - A [Route] is what is left of a path without its indices, keys and loops. Objects of one
//     route are "held in the same way". [Routes] works them out, and [Exact] splits them
//     further, until each step reads the same for all their objects.
//   - [Runs] and [FoldBack] fold the loops that a linked list or a tree makes in a path.
//   - [GroupBy] sorts objects into groups by any key, usually a route.
//   - [Places] matches the routes of several snapshots.
//
// Nothing here is worded for users. Package paths does that.
package route
