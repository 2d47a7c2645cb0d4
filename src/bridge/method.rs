//! A method of one of the objects in the shim's `JavaSide`, looked up once for any thread to call.

use std::sync::Arc;

use jni::ids::JMethodID;
use jni::objects::JObject;
use jni::refs::Global;
use jni::signature::{ReturnType, RuntimeFieldSignature, RuntimeMethodSignature};
use jni::strings::JNIString;
use jni::{Env, JValue, JValueOwned};

use crate::error::Result;

/// One of those objects, or null.
pub struct Part(Arc<Global<JObject<'static>>>);

pub struct Method {
    object: Arc<Global<JObject<'static>>>,
    id: JMethodID,
    returns: ReturnType,
}

impl Part {
    /// The field `name` of `java`. Its `class` is named from the shim's `internal` package on.
    pub fn of(env: &mut Env<'_>, java: &JObject<'_>, name: &str, class: &str) -> Result<Self> {
        let class = RuntimeFieldSignature::from_str(format!("Ldev/spillway/internal/{class};"))?;
        let object = env.get_field(java, JNIString::new(name), class.field_signature())?.l()?;
        Ok(Self(Arc::new(env.new_global_ref(object)?)))
    }

    pub fn if_present(self) -> Option<Self> {
        (!self.0.is_null()).then_some(self)
    }

    pub fn method(&self, env: &mut Env<'_>, name: &str, signature: &str) -> Result<Method> {
        let signature = RuntimeMethodSignature::from_str(signature)?;
        let signature = signature.method_signature();
        let returns = signature.ret();
        let id = env.with_local_frame(1, |env| {
            let class = env.get_object_class(&**self.0)?;
            env.get_method_id(&class, JNIString::new(name), signature)
        })?;
        Ok(Method { object: self.0.clone(), id, returns })
    }
}

impl Method {
    pub fn call<'local>(
        &self,
        env: &mut Env<'local>,
        args: &[JValue<'_>],
    ) -> Result<JValueOwned<'local>> {
        let args: Vec<_> = args.iter().map(JValue::as_jni).collect();
        // SAFETY: the id is of this object's class, and each caller follows its method's signature.
        Ok(unsafe { env.call_method_unchecked(&**self.object, self.id, self.returns, &args) }?)
    }
}
