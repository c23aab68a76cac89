//! Files for Truecast: meshes, scene files, tables and pictures.
