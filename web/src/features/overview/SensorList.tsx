import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { sensorsQuery, type Sensor } from "@/api/sensors";
import { visible } from "@/format/wireText";
import { Awaited, Blank, Panel } from "@/ui/Dashboard";
import { SensorStatus } from "@/ui/SensorStatus";
import classes from "./Overview.module.css";

const troubledFirst = (left: Sensor, right: Sensor) =>
  Number(left.state === "running") - Number(right.state === "running");

export function SensorList() {
  return (
    <Panel
      title="Sensors"
      columns={3}
      narrow={4}
      aside={<Link to="/settings/sensors">Manage</Link>}
    >
      <Awaited query={useQuery(sensorsQuery)}>
        {(sensors) =>
          sensors.length === 0 ? (
            <Blank>No sensor is enrolled.</Blank>
          ) : (
            <ul className={classes.sensors}>
              {sensors.toSorted(troubledFirst).map((sensor) => (
                <li key={sensor.name}>
                  <Link to="/performance" search={{ sensor: sensor.name }}>
                    {sensor.name}
                  </Link>
                  <SensorStatus sensor={sensor} />
                  <small>{sensor.problem ?? visible(sensor.interfaces.join(", "))}</small>
                </li>
              ))}
            </ul>
          )
        }
      </Awaited>
    </Panel>
  );
}
