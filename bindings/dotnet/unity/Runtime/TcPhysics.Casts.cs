#nullable enable

using UnityEngine;

namespace Truecast
{
    // These have the parameters and the defaults of Unity's Physics class.
    public static partial class TcPhysics
    {
        /// <summary>Finds a ray's first hit.</summary>
        public static bool Raycast(Vector3 origin, Vector3 direction, out TcRaycastHit hitInfo, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            First(Describe(origin, origin, 0, direction, maxDistance, layerMask, queryTriggerInteraction), out hitInfo);

        /// <summary>Finds whether a ray hits anything.</summary>
        public static bool Raycast(Vector3 origin, Vector3 direction, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            Raycast(origin, direction, out _, maxDistance, layerMask, queryTriggerInteraction);

        /// <summary>Finds a ray's first hit.</summary>
        public static bool Raycast(Ray ray, out TcRaycastHit hitInfo, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            Raycast(ray.origin, ray.direction, out hitInfo, maxDistance, layerMask, queryTriggerInteraction);

        /// <summary>Finds whether a ray hits anything.</summary>
        public static bool Raycast(Ray ray, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            Raycast(ray.origin, ray.direction, out _, maxDistance, layerMask, queryTriggerInteraction);

        /// <summary>Lists the first hit on each collider, nearest first.</summary>
        public static TcRaycastHit[] RaycastAll(Vector3 origin, Vector3 direction, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            All(Describe(origin, origin, 0, direction, maxDistance, layerMask, queryTriggerInteraction));

        /// <summary>Lists the first hit on each collider, nearest first.</summary>
        public static TcRaycastHit[] RaycastAll(Ray ray, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            RaycastAll(ray.origin, ray.direction, maxDistance, layerMask, queryTriggerInteraction);

        /// <summary>Writes as many of the nearest hits as fit, and returns the number written.</summary>
        public static int RaycastNonAlloc(Vector3 origin, Vector3 direction, TcRaycastHit[] results, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            Fill(Describe(origin, origin, 0, direction, maxDistance, layerMask, queryTriggerInteraction), results);

        /// <summary>Writes as many of the nearest hits as fit, and returns the number written.</summary>
        public static int RaycastNonAlloc(Ray ray, TcRaycastHit[] results, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            RaycastNonAlloc(ray.origin, ray.direction, results, maxDistance, layerMask, queryTriggerInteraction);

        /// <summary>Finds a moving sphere's first hit.</summary>
        public static bool SphereCast(Vector3 origin, float radius, Vector3 direction, out TcRaycastHit hitInfo, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            First(Describe(origin, origin, radius, direction, maxDistance, layerMask, queryTriggerInteraction), out hitInfo);

        /// <summary>Finds a moving sphere's first hit.</summary>
        public static bool SphereCast(Ray ray, float radius, out TcRaycastHit hitInfo, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            SphereCast(ray.origin, radius, ray.direction, out hitInfo, maxDistance, layerMask, queryTriggerInteraction);

        /// <summary>Finds whether a moving sphere hits anything.</summary>
        public static bool SphereCast(Ray ray, float radius, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            SphereCast(ray.origin, radius, ray.direction, out _, maxDistance, layerMask, queryTriggerInteraction);

        /// <summary>Finds a moving capsule's first hit. The points are the centres of its ends.</summary>
        public static bool CapsuleCast(Vector3 point1, Vector3 point2, float radius, Vector3 direction, out TcRaycastHit hitInfo, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            First(Describe(point1, point2, radius, direction, maxDistance, layerMask, queryTriggerInteraction), out hitInfo);

        /// <summary>Finds whether a moving capsule hits anything.</summary>
        public static bool CapsuleCast(Vector3 point1, Vector3 point2, float radius, Vector3 direction, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            CapsuleCast(point1, point2, radius, direction, out _, maxDistance, layerMask, queryTriggerInteraction);

        /// <summary>Explains why a ray misses an object or its children, in Truecast or in Physics.Raycast.</summary>
        public static TcWhy Why(Vector3 origin, Vector3 direction, GameObject? expected = null, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            WhySphereCast(origin, 0, direction, expected, maxDistance, layerMask, queryTriggerInteraction);

        /// <summary>Explains why a ray misses an object or its children, in Truecast or in Physics.Raycast.</summary>
        public static TcWhy Why(Ray ray, GameObject? expected = null, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            Why(ray.origin, ray.direction, expected, maxDistance, layerMask, queryTriggerInteraction);

        /// <summary>Explains why a sphere cast misses an object or its children, in Truecast or in Physics.SphereCast.</summary>
        public static TcWhy WhySphereCast(Vector3 origin, float radius, Vector3 direction, GameObject? expected = null, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            WhyCapsuleCast(origin, origin, radius, direction, expected, maxDistance, layerMask, queryTriggerInteraction);

        /// <summary>Explains why a capsule cast misses an object or its children, in Truecast or in Physics.CapsuleCast.</summary>
        public static TcWhy WhyCapsuleCast(Vector3 point1, Vector3 point2, float radius, Vector3 direction, GameObject? expected = null, float maxDistance = Mathf.Infinity,
            int layerMask = Physics.DefaultRaycastLayers, QueryTriggerInteraction queryTriggerInteraction = QueryTriggerInteraction.UseGlobal) =>
            TcWhy.Compared(Describe(point1, point2, radius, direction, maxDistance, layerMask, queryTriggerInteraction), expected);
    }
}
