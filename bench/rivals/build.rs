fn main() {
    println!("cargo::rerun-if-env-changed=TRUECAST_EMBREE");
    if let Ok(prefix) = std::env::var("TRUECAST_EMBREE") {
        println!("cargo::rustc-link-search={prefix}/lib");
        println!("cargo::rustc-link-arg=-Wl,-rpath,{prefix}/lib");
    }
}
