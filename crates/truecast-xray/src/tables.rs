//! Access to the tables of X-ray data.

use crate::error::{Error, not_tabulated};

/// The X-ray tables of the `xraydb` crate, which are decompressed on first use.
pub(crate) fn tables() -> Result<xraydb::XrayDb, Error> {
    xraydb::XrayDb::try_new().map_err(not_tabulated)
}
