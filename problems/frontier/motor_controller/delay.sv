// The next state and the duty cycles are one function of the sample and the state, which both stand still
// for a period. It is laid out in full and cut by free-running registers, 31 deep on its longest path,
// so there is no sequencer and no operand multiplexer. A stage is one prefix adder or three full adders.
// That costs a multiplier for every product. The control law is that of area.sv.
//
// Currents and voltages have 10 fraction bits, factors 8 and the speed 15. A turn is 16,384 angle units.
// X is phase a less phase c, and Y is b less c. Voltages in the rotor's frame are scaled by 1.5.
// A number in brackets is the edge after the sample from which a value is right.
module motor_controller (
  input  logic        clk,
  input  logic        rst,
  input  logic        psel,
  input  logic        penable,
  input  logic        pwrite,
  input  logic [2:0]  paddr,
  input  logic [15:0] pwdata,
  output logic [15:0] prdata,
  input  logic        sample,
  input  logic [11:0] current_a,
  input  logic [11:0] current_b,
  input  logic [11:0] vbus,
  input  logic [2:0]  hall,
  output logic        gate_enable,
  output logic [11:0] duty_a,
  output logic [11:0] duty_b,
  output logic [11:0] duty_c
);
  localparam logic [2:0]
    CONTROL = 3'd0, SPEED = 3'd1, TORQUE = 3'd2, LIMIT = 3'd3, FAULT = 3'd4, ESTIMATE = 3'd5;

  localparam int SPEED_GAIN = 384, SPEED_OBSERVER_GAIN = 144, LOAD_OBSERVER_GAIN = 156;
  // What a surprise adds to the demand, through both observers.
  localparam int SURPRISE_GAIN = (LOAD_OBSERVER_GAIN + SPEED_GAIN * SPEED_OBSERVER_GAIN / 256 + 2) / 4;
  // The stall counter is an LFSR. This is its state at the 300th equal sample.
  localparam logic [8:0] STALLED = 9'd233;

  typedef logic signed [13:0] word_t;

  function automatic word_t add(input logic [13:0] a, input logic [13:0] b);
    logic [13:0] g, p;
    g = a & b;
    p = a | b;
    for (int span = 1; span < 14; span *= 2) begin
      g = g | p & g << span;
      p = p & p << span;
    end
    add = a ^ b ^ g << 1;
  endfunction

  // ---------------------------------------------------------------- Samples and protection
  logic        run_q, torque_mode_q, sample_clk, checking_q, stalled_q, idle_q;
  logic [4:0]  fault_q, trips_q;
  word_t       a_q, b_q, sum_q;
  logic [11:0] bus_q;
  logic [2:0]  hall_q, invalid_q;
  logic [8:0]  same_q;
  logic [5:0]  age_q;  // samples since the start
  logic        starting, aligned;

  function automatic logic excessive(input logic [13:0] current);
    logic [11:0] size;
    size = current[11:0] ^ {12{current[12]}};
    excessive = size[11] || &size[10:9] && (size[8] || size[7] && (size[6] || size[5] &&
                (size[4] || size[3] || size[2] && (size[1] || size[0] || current[12]))));
  endfunction

  wire hall_same = hall == hall_q && !idle_q;
  wire tripped = trips_q != 5'd0;

  assign gate_enable = run_q && !idle_q && !tripped;

  motor_controller_gate sample_gate (.clk, .enable(sample || !run_q), .gated(sample_clk));

  always_ff @(posedge sample_clk) begin
    a_q <= 14'($signed(current_a));
    b_q <= 14'($signed(current_b));
    sum_q <= add(14'($signed(current_a)), 14'($signed(current_b)));
    bus_q <= vbus;
    hall_q <= hall;
    invalid_q <= (hall == 3'd0 || hall == 3'd7) && run_q ? {invalid_q[1:0], 1'b1} : 3'd0;
    same_q <= hall_same ? {same_q[7:0], same_q[8] ~^ same_q[4]} : 9'd0;
    stalled_q <= hall_same && same_q == STALLED;
    age_q <= run_q ? age_q + {5'd0, !aligned} : 6'd0;
    idle_q <= !run_q;
  end

  always_ff @(posedge clk) begin
    checking_q <= sample && run_q && !rst;
    trips_q <= checking_q ? {stalled_q, invalid_q[2], bus_q < 12'd1500, bus_q > 12'd2600,
                             excessive(a_q) || excessive(b_q) || excessive(sum_q)} : 5'd0;
    starting <= age_q[5:3] == 3'd0;  // No torque yet, and the Hall sensors give the angle.
    aligned <= age_q[5] && age_q[3];  // From here on, corrections of the angle count as speed.
  end

  // ---------------------------------------------------------------- Registers
  logic [15:0] target_q;
  logic [11:0] torque_q;
  logic [10:0] limit_q;
  logic        target_clk, torque_clk, limit_clk;
  word_t       speed_q;

  wire write = psel && pwrite && penable;

  motor_controller_gate target_gate (.clk, .enable(rst || write && paddr == SPEED), .gated(target_clk));
  motor_controller_gate torque_gate (.clk, .enable(rst || write && paddr == TORQUE), .gated(torque_clk));
  motor_controller_gate limit_gate (.clk, .enable(rst || write && paddr == LIMIT), .gated(limit_clk));

  always_ff @(posedge target_clk) target_q <= rst ? 16'd0 : pwdata;
  always_ff @(posedge torque_clk) torque_q <= rst ? 12'd0 : pwdata[11:0];
  always_ff @(posedge limit_clk) limit_q <= rst ? 11'd0 : pwdata[10:0];

  always_ff @(posedge clk) begin
    if (write && paddr == CONTROL) {torque_mode_q, run_q} <= {pwdata[1], pwdata[0] && fault_q == 5'd0};
    fault_q <= (write && paddr == FAULT ? fault_q & ~pwdata[4:0] : fault_q) | trips_q;
    if (tripped) run_q <= 1'b0;
    if (rst) {run_q, torque_mode_q, fault_q} <= '0;
  end

  assign prdata = {16{paddr == CONTROL}} & {14'd0, torque_mode_q, run_q}
                | {16{paddr == SPEED}} & target_q
                | {16{paddr == TORQUE}} & {4'd0, torque_q}
                | {16{paddr == LIMIT}} & {5'd0, limit_q}
                | {16{paddr == FAULT}} & {11'd0, fault_q}
                | {16{paddr == ESTIMATE}} & {{3{speed_q[13]}}, speed_q[13:1]};

  // ---------------------------------------------------------------- State
  word_t             flux_x_q, flux_y_q, flux_x, flux_y;  // L i, plus the period's voltage
  word_t             load_q, load, speed, angle_q, angle, id_q, id;
  word_t             target, torque, limit;
  logic signed [7:0] iq_q, iq;                            // with 6 fraction bits
  logic [6:0]        leg_a_q, leg_b_q, leg_c_q, leg_a, leg_b, leg_c;
  logic              torque_mode, clear;

  always_ff @(posedge clk) clear <= idle_q;

  always_ff @(posedge sample_clk) begin
    target <= 14'($signed(target_q[12:1]));
    torque <= 14'($signed(torque_q[11:2]));
    limit <= {3'd0, limit_q};
    torque_mode <= torque_mode_q;
    {flux_x_q, flux_y_q, speed_q, load_q, angle_q} <= clear ? '0 : {flux_x, flux_y, speed, load, angle};
    {id_q, iq_q, leg_a_q, leg_b_q, leg_c_q} <= clear ? '0 : {id, iq, leg_a, leg_b, leg_c};
  end

  // The five low bits are 15 or 16. The observer knows the coarse duty cycles, so they only add ripple.
  assign duty_a = {leg_a, leg_a[0], {4{!leg_a[0]}}};
  assign duty_b = {leg_b, leg_b[0], {4{!leg_b[0]}}};
  assign duty_c = {leg_c, leg_c[0], {4{!leg_c[0]}}};

  // ---------------------------------------------------------------- Tables
  // sqrt(3) / (2 bus), for a bus in signed steps of 1/64 from 1.
  function automatic logic [6:0] reciprocal(input logic [4:0] index);
    case (index)
      5'd0: reciprocal = 7'd55;  5'd1: reciprocal = 7'd54;  5'd2: reciprocal = 7'd53;
      5'd3: reciprocal = 7'd53;  5'd4: reciprocal = 7'd52;  5'd5: reciprocal = 7'd51;
      5'd6: reciprocal = 7'd50;  5'd7: reciprocal = 7'd50;  5'd8: reciprocal = 7'd49;
      5'd9: reciprocal = 7'd48;  5'd10: reciprocal = 7'd48; 5'd11: reciprocal = 7'd48;
      5'd12: reciprocal = 7'd48; 5'd13: reciprocal = 7'd48; 5'd14: reciprocal = 7'd48;
      5'd15: reciprocal = 7'd48; 5'd16: reciprocal = 7'd65; 5'd17: reciprocal = 7'd65;
      5'd18: reciprocal = 7'd65; 5'd19: reciprocal = 7'd65; 5'd20: reciprocal = 7'd65;
      5'd21: reciprocal = 7'd65; 5'd22: reciprocal = 7'd65; 5'd23: reciprocal = 7'd64;
      5'd24: reciprocal = 7'd63; 5'd25: reciprocal = 7'd62; 5'd26: reciprocal = 7'd61;
      5'd27: reciprocal = 7'd60; 5'd28: reciprocal = 7'd59; 5'd29: reciprocal = 7'd58;
      5'd30: reciprocal = 7'd57; 5'd31: reciprocal = 7'd56;
    endcase
  endfunction

  // The voltage above which the field is weakened.
  function automatic logic [6:0] most_volts(input logic [4:0] index);
    case (index)
      5'd0: most_volts = 7'd109;  5'd1: most_volts = 7'd111;  5'd2: most_volts = 7'd112;
      5'd3: most_volts = 7'd114;  5'd4: most_volts = 7'd116;  5'd5: most_volts = 7'd117;
      5'd6: most_volts = 7'd119;  5'd7: most_volts = 7'd121;  5'd8: most_volts = 7'd123;
      5'd9: most_volts = 7'd124;  5'd10: most_volts = 7'd124; 5'd11: most_volts = 7'd124;
      5'd12: most_volts = 7'd124; 5'd13: most_volts = 7'd124; 5'd14: most_volts = 7'd124;
      5'd15: most_volts = 7'd124; 5'd16: most_volts = 7'd92;  5'd17: most_volts = 7'd92;
      5'd18: most_volts = 7'd92;  5'd19: most_volts = 7'd92;  5'd20: most_volts = 7'd92;
      5'd21: most_volts = 7'd92;  5'd22: most_volts = 7'd92;  5'd23: most_volts = 7'd94;
      5'd24: most_volts = 7'd95;  5'd25: most_volts = 7'd97;  5'd26: most_volts = 7'd99;
      5'd27: most_volts = 7'd101; 5'd28: most_volts = 7'd102; 5'd29: most_volts = 7'd104;
      5'd30: most_volts = 7'd106; 5'd31: most_volts = 7'd107;
    endcase
  endfunction

  // The middle of a Hall sector, in 64ths of a turn.
  function automatic logic [5:0] sector_centre(input logic [2:0] index);
    case (index)
      3'd1: sector_centre = 6'd16; 3'd2: sector_centre = 6'd37; 3'd3: sector_centre = 6'd27;
      3'd4: sector_centre = 6'd59; 3'd5: sector_centre = 6'd5;  3'd6: sector_centre = 6'd48;
      default: sector_centre = 6'd5;
    endcase
  endfunction

  // ---------------------------------------------------------------- Back-EMF
  // An inversion stands for a negation wherever one count is of no account.
  word_t      i_x, i_y, on_x, on_y, emf_x, emf_y, emf_d, emf_q, pull, late_pull, rotation, measured;
  logic [9:0] bus, to_d_x, to_d_y, to_q_x, to_q_y;

  always_ff @(posedge clk) begin
    i_x <= add(sum_q, a_q);
    i_y <= add(sum_q, b_q);
    on_x <= 14'($signed({8'(leg_a_q) - 8'(leg_c_q), 3'd0}));
    on_y <= 14'($signed({8'(leg_b_q) - 8'(leg_c_q), 3'd0}));
    bus <= {1'b0, bus_q[11:3]};
    pull <= emf_d <<< 1 ^ {14{!emf_q[13]}};
    late_pull <= aligned ? emf_d <<< 1 ^ {14{!emf_q[13]}} : 14'd0;
    rotation <= add(emf_q, pull);  // [11]
    measured <= add(emf_q, late_pull);
  end

  motor_controller_sine #(90) sine_d_x (.clk, .angle(angle_q), .y(to_d_x));  // [5]
  motor_controller_sine #(330) sine_d_y (.clk, .angle(angle_q), .y(to_d_y));
  motor_controller_sine #(180) sine_q_x (.clk, .angle(angle_q), .y(to_q_x));
  motor_controller_sine #(60) sine_q_y (.clk, .angle(angle_q), .y(to_q_y));
  motor_controller_dot find_x (.clk, .a(i_x), .k(-10'd512), .c(flux_x_q), .y(emf_x));
  motor_controller_dot find_y (.clk, .a(i_y), .k(-10'd512), .c(flux_y_q), .y(emf_y));
  motor_controller_dot #(2) find_d (.clk, .a({emf_x, emf_y}), .k({to_d_x, to_d_y}), .c(14'd0), .y(emf_d));
  motor_controller_dot #(2) find_q (.clk, .a({emf_x, emf_y}), .k({to_q_x, to_q_y}), .c(14'd0), .y(emf_q));
  motor_controller_dot #(2) next_x (.clk, .a({i_x, on_x}), .k({10'd504, bus}), .c(14'd0), .y(flux_x));
  motor_controller_dot #(2) next_y (.clk, .a({i_y, on_y}), .k({10'd504, bus}), .c(14'd0), .y(flux_y));

  // ---------------------------------------------------------------- Observers
  word_t      pace, from, ahead, lead, surprise, corrected, spare;
  logic [9:0] load_gain, speed_gain, omega;
  logic       reverse;

  always_ff @(posedge clk) begin
    pace <= speed_q >>> 2;
    omega <= 10'(speed_q >>> 6);  // twice the speed
    reverse <= speed_q[13];
    from <= starting ? {sector_centre(hall_q), 8'd0} : angle_q;
    load_gain <= starting ? 10'd0 : -10'(LOAD_OBSERVER_GAIN);
    speed_gain <= starting ? 10'd511 : 10'(SPEED_OBSERVER_GAIN);
    spare <= add(14'($signed({iq, 4'd8})), ~load);
  end

  motor_controller_dot turn (.clk, .a(rotation), .k(10'd109), .c(from), .y(angle));
  motor_controller_dot look_ahead (.clk, .a(pace), .k(10'd56), .c(from), .y(ahead));
  motor_controller_dot turn_ahead (.clk, .a(rotation), .k(10'd109), .c(ahead), .y(lead));  // [14]
  motor_controller_dot compare (.clk, .a(measured), .k(10'd342), .c(~pace), .y(surprise));
  motor_controller_dot observe_load (.clk, .a(surprise), .k(load_gain), .c(load_q), .y(load));
  motor_controller_dot observe_speed (.clk, .a(surprise), .k(speed_gain), .c(speed_q), .y(corrected));
  motor_controller_dot accelerate (.clk, .a(spare), .k(10'd8), .c(corrected), .y(speed));

  // ---------------------------------------------------------------- Speed loop
  word_t             planned, fixed, demand, room, wider_id;  // The first three have 8 fraction bits.
  logic [9:0]        demand_gain;
  logic signed [7:0] size, up, down, high, low;
  logic              fast, cut_high, cut_low, above, below, over, under;

  always_ff @(posedge clk) begin
    fixed <= starting ? 14'sd0 : torque_mode ? torque : planned;
    demand_gain <= starting || torque_mode ? 10'd0 : -10'((SURPRISE_GAIN * 342 + 128) / 256);
    wider_id <= add(id_q, id_q >>> 2);
    // At speed there is little voltage to raise the torque with, so the demand rises by 1/8 in a period.
    fast <= speed_q[12] != speed_q[13];
    size <= {1'b0, room[10:4]};
    up <= iq_q + 8'sd8;
    down <= iq_q - 8'sd8;
    cut_high <= fast && !reverse && up < size;
    cut_low <= fast && reverse && down > ~size;
    high <= cut_high ? up : size;
    low <= cut_low ? down : ~size;
    above <= $signed(demand[13:2]) > 12'(high);
    below <= $signed(demand[13:2]) < 12'(low);
    over <= $signed(demand[13:2]) > 12'(size);
    under <= $signed(demand[13:2]) < ~12'(size);
    iq <= above ? high : below ? low : demand[9:2];  // [16]
  end

  motor_controller_dot #(2) plan (
    .clk, .a({target, pace}), .k({10'(SPEED_GAIN), 10'(SURPRISE_GAIN - SPEED_GAIN)}), .c(load_q >>> 2),
    .y(planned));
  motor_controller_dot regulate (.clk, .a(measured), .k(demand_gain), .c(fixed), .y(demand));
  // A parabola stands for the circle of the current limit.
  motor_controller_dot bound (.clk, .a(wider_id), .k(~id_q[12:3]), .c(limit), .y(room));

  // ---------------------------------------------------------------- Field weakening
  word_t      braking, couple_d, couple_q, wider_d, need_q, most, excess, partly, weakened;
  logic [9:0] weaken_gain;
  logic [6:0] volts, scale;
  logic [4:0] bus_index;
  logic       swinging;

  assign braking = ~14'($signed({iq, 4'd8}));

  always_ff @(posedge clk) begin
    bus_index <= bus_q[9:5];
    volts <= most_volts(bus_index);
    scale <= reciprocal(bus_index);
    most <= {4'd0, volts, 3'd0} ^ {14{!reverse}};
    weaken_gain <= 10'd256 ^ {10{!reverse}};
    excess <= add(need_q, most);
    wider_d <= add(couple_d, couple_d >>> 1);
    // The field stays as it is while the demand swings across to its limit.
    swinging <= cut_high && over || cut_low && under;
    id <= swinging ? id_q : weakened[13] ? weakened : 14'sd0;
  end

  motor_controller_dot cross_d (.clk, .a(braking), .k(omega), .c(emf_d), .y(couple_d));
  motor_controller_dot cross_q (.clk, .a(id_q), .k(omega), .c(emf_q), .y(couple_q));
  motor_controller_dot need (.clk, .a(id_q), .k({omega[9], omega[9:1]}), .c(couple_q), .y(need_q));
  motor_controller_dot weaken_q (.clk, .a(excess), .k(weaken_gain), .c(id_q), .y(partly));
  motor_controller_dot weaken_d (.clk, .a(wider_d), .k(~couple_d[11:2]), .c(partly), .y(weakened));

  // ---------------------------------------------------------------- Current loop and modulator
  word_t      plain_d, out_d, out_q, back_x, back_y, volts_x, volts_y, line_x, line_y;
  word_t      least, raised_a, raised_b;
  logic [9:0] to_x_d, to_x_q, to_y_d, to_y_q;
  logic       x_lower;

  function automatic logic [6:0] clamp(input logic [13:0] value);
    clamp = value[13] ? 7'd0 : value[12:9] != 4'd0 ? 7'd127 : value[8:2];
  endfunction

  always_ff @(posedge clk) begin
    plain_d <= add(emf_d, id_q);
    out_q <= add(couple_q, ~braking);
    back_x <= ~add(flux_x >>> 2, flux_x >>> 5);
    back_y <= ~add(flux_y >>> 2, flux_y >>> 5);
    // The lowest leg rests at zero.
    x_lower <= $signed(line_x[13:3]) < $signed(line_y[13:3]);  // [27]
    least <= x_lower ? ~line_x : ~line_y;
    leg_c <= clamp(least);
    raised_a <= add(line_x, {5'd0, leg_c, 2'd2});
    raised_b <= add(line_y, {5'd0, leg_c, 2'd2});
    leg_a <= clamp(raised_a);  // [31]
    leg_b <= clamp(raised_b);
  end

  motor_controller_sine #(60) sine_x_d (.clk, .angle(lead), .y(to_x_d));  // [19]
  motor_controller_sine #(150) sine_x_q (.clk, .angle(lead), .y(to_x_q));
  motor_controller_sine #(0) sine_y_d (.clk, .angle(lead), .y(to_y_d));
  motor_controller_sine #(90) sine_y_q (.clk, .angle(lead), .y(to_y_q));
  motor_controller_dot drive_d (.clk, .a(braking), .k(omega), .c(plain_d), .y(out_d));  // [19]
  motor_controller_dot #(2) drive_x (.clk, .a({out_d, out_q}), .k({to_x_d, to_x_q}), .c(back_x), .y(volts_x));
  motor_controller_dot #(2) drive_y (.clk, .a({out_d, out_q}), .k({to_y_d, to_y_q}), .c(back_y), .y(volts_y));
  motor_controller_dot scale_x (.clk, .a(volts_x), .k({1'b0, scale, 2'd0}), .c(14'd0), .y(line_x));  // [26]
  motor_controller_dot scale_y (.clk, .a(volts_y), .k({1'b0, scale, 2'd0}), .c(14'd0), .y(line_y));
endmodule

// c plus the sum of a * k / 256 over the terms, in TERMS + 2 stages. Each a must fit in 13 bits.
module motor_controller_dot #(parameter int TERMS = 1) (
  input  logic                clk,
  input  logic [14*TERMS-1:0] a,
  input  logic [10*TERMS-1:0] k,
  input  logic [13:0]         c,
  output logic [13:0]         y
);
  localparam int ROWS = 10 * TERMS + 2, LEVELS = TERMS == 1 ? 5 : 7;
  // Rows keep two bits below the result's. This takes back their inverted signs, and rounds.
  localparam logic [15:0] BIAS = 16'(2 + TERMS * (9 - (1023 << 6)));

  function automatic int rows_at(input int level);
    rows_at = ROWS;
    for (int n = 0; n < level; n++) rows_at = rows_at - rows_at / 3;
  endfunction

  for (genvar level = 0; level <= LEVELS; level++) begin : g_level
    localparam int BEFORE = rows_at(level - 1), FULL = BEFORE / 3;

    for (genvar n = 0; n < rows_at(level); n++) begin : g_row
      logic [15:0] value, row;

      if (level == 0 && n < 10 * TERMS) begin : g_product
        wire [12:0] part = k[n] ? a[14*(n/10)+:13] : 13'd0;
        wire [12:0] signed_part = part ^ (n % 10 == 9 ? 13'h0FFF : 13'h1000);
        assign value = 16'({9'd0, signed_part} << n % 10 >> 6);
      end else if (level == 0) begin : g_addend
        assign value = n == ROWS - 1 ? BIAS : {c, 2'd0};
      end else if (n < 2 * FULL) begin : g_adder
        wire [15:0] p = g_level[level-1].g_row[n%FULL*3].row;
        wire [15:0] q = g_level[level-1].g_row[n%FULL*3+1].row;
        wire [15:0] r = g_level[level-1].g_row[n%FULL*3+2].row;
        assign value = n < FULL ? p ^ q ^ r : (p & q | (p | q) & r) << 1;
      end else begin : g_pass
        assign value = g_level[level-1].g_row[n+FULL].row;
      end

      if (level == 2 || level == 5 || level == 7) begin : g_stage
        always_ff @(posedge clk) row <= value;
      end else begin : g_wire
        assign row = value;
      end
    end
  end

  wire [15:0] u = g_level[LEVELS].g_row[0].row;
  wire [15:0] v = g_level[LEVELS].g_row[1].row;
  wire [15:0] g1 = u & v, p1 = u | v;
  wire [15:0] g2 = g1 | p1 & g1 << 1, p2 = p1 & p1 << 1;
  wire [15:0] g4 = g2 | p2 & g2 << 2, p4 = p2 & p2 << 2;
  wire [15:0] g8 = g4 | p4 & g4 << 4, p8 = p4 & p4 << 4;
  wire [15:0] total = u ^ v ^ (g8 | p8 & g8 << 8) << 1;

  always_ff @(posedge clk) y <= total[15:2];
endmodule

// The sine of the angle plus DEGREES, in five stages.
module motor_controller_sine #(parameter int DEGREES = 0) (
  input  logic        clk,
  input  logic [13:0] angle,
  output logic [9:0]  y
);
  // The sine at the middle of each step of a quadrant.
  function automatic logic [7:0] quarter_sine(input logic [6:0] index);
    case (index)
      7'd0: quarter_sine = 8'd2;     7'd1: quarter_sine = 8'd5;     7'd2: quarter_sine = 8'd8;
      7'd3: quarter_sine = 8'd11;    7'd4: quarter_sine = 8'd14;    7'd5: quarter_sine = 8'd17;
      7'd6: quarter_sine = 8'd20;    7'd7: quarter_sine = 8'd23;    7'd8: quarter_sine = 8'd27;
      7'd9: quarter_sine = 8'd30;    7'd10: quarter_sine = 8'd33;   7'd11: quarter_sine = 8'd36;
      7'd12: quarter_sine = 8'd39;   7'd13: quarter_sine = 8'd42;   7'd14: quarter_sine = 8'd45;
      7'd15: quarter_sine = 8'd48;   7'd16: quarter_sine = 8'd51;   7'd17: quarter_sine = 8'd54;
      7'd18: quarter_sine = 8'd57;   7'd19: quarter_sine = 8'd61;   7'd20: quarter_sine = 8'd64;
      7'd21: quarter_sine = 8'd67;   7'd22: quarter_sine = 8'd70;   7'd23: quarter_sine = 8'd73;
      7'd24: quarter_sine = 8'd76;   7'd25: quarter_sine = 8'd79;   7'd26: quarter_sine = 8'd82;
      7'd27: quarter_sine = 8'd85;   7'd28: quarter_sine = 8'd88;   7'd29: quarter_sine = 8'd90;
      7'd30: quarter_sine = 8'd93;   7'd31: quarter_sine = 8'd96;   7'd32: quarter_sine = 8'd99;
      7'd33: quarter_sine = 8'd102;  7'd34: quarter_sine = 8'd105;  7'd35: quarter_sine = 8'd108;
      7'd36: quarter_sine = 8'd111;  7'd37: quarter_sine = 8'd113;  7'd38: quarter_sine = 8'd116;
      7'd39: quarter_sine = 8'd119;  7'd40: quarter_sine = 8'd122;  7'd41: quarter_sine = 8'd125;
      7'd42: quarter_sine = 8'd127;  7'd43: quarter_sine = 8'd130;  7'd44: quarter_sine = 8'd133;
      7'd45: quarter_sine = 8'd135;  7'd46: quarter_sine = 8'd138;  7'd47: quarter_sine = 8'd141;
      7'd48: quarter_sine = 8'd143;  7'd49: quarter_sine = 8'd146;  7'd50: quarter_sine = 8'd148;
      7'd51: quarter_sine = 8'd151;  7'd52: quarter_sine = 8'd153;  7'd53: quarter_sine = 8'd156;
      7'd54: quarter_sine = 8'd158;  7'd55: quarter_sine = 8'd161;  7'd56: quarter_sine = 8'd163;
      7'd57: quarter_sine = 8'd166;  7'd58: quarter_sine = 8'd168;  7'd59: quarter_sine = 8'd170;
      7'd60: quarter_sine = 8'd173;  7'd61: quarter_sine = 8'd175;  7'd62: quarter_sine = 8'd177;
      7'd63: quarter_sine = 8'd179;  7'd64: quarter_sine = 8'd182;  7'd65: quarter_sine = 8'd184;
      7'd66: quarter_sine = 8'd186;  7'd67: quarter_sine = 8'd188;  7'd68: quarter_sine = 8'd190;
      7'd69: quarter_sine = 8'd192;  7'd70: quarter_sine = 8'd194;  7'd71: quarter_sine = 8'd196;
      7'd72: quarter_sine = 8'd198;  7'd73: quarter_sine = 8'd200;  7'd74: quarter_sine = 8'd202;
      7'd75: quarter_sine = 8'd204;  7'd76: quarter_sine = 8'd206;  7'd77: quarter_sine = 8'd208;
      7'd78: quarter_sine = 8'd210;  7'd79: quarter_sine = 8'd211;  7'd80: quarter_sine = 8'd213;
      7'd81: quarter_sine = 8'd215;  7'd82: quarter_sine = 8'd217;  7'd83: quarter_sine = 8'd218;
      7'd84: quarter_sine = 8'd220;  7'd85: quarter_sine = 8'd221;  7'd86: quarter_sine = 8'd223;
      7'd87: quarter_sine = 8'd224;  7'd88: quarter_sine = 8'd226;  7'd89: quarter_sine = 8'd227;
      7'd90: quarter_sine = 8'd229;  7'd91: quarter_sine = 8'd230;  7'd92: quarter_sine = 8'd232;
      7'd93: quarter_sine = 8'd233;  7'd94: quarter_sine = 8'd234;  7'd95: quarter_sine = 8'd235;
      7'd96: quarter_sine = 8'd237;  7'd97: quarter_sine = 8'd238;  7'd98: quarter_sine = 8'd239;
      7'd99: quarter_sine = 8'd240;  7'd100: quarter_sine = 8'd241; 7'd101: quarter_sine = 8'd242;
      7'd102: quarter_sine = 8'd243; 7'd103: quarter_sine = 8'd244; 7'd104: quarter_sine = 8'd245;
      7'd105: quarter_sine = 8'd246; 7'd106: quarter_sine = 8'd247; 7'd107: quarter_sine = 8'd247;
      7'd108: quarter_sine = 8'd248; 7'd109: quarter_sine = 8'd249; 7'd110: quarter_sine = 8'd250;
      7'd111: quarter_sine = 8'd250; 7'd112: quarter_sine = 8'd251; 7'd113: quarter_sine = 8'd251;
      7'd114: quarter_sine = 8'd252; 7'd115: quarter_sine = 8'd252; 7'd116: quarter_sine = 8'd253;
      7'd117: quarter_sine = 8'd253; 7'd118: quarter_sine = 8'd254; 7'd119: quarter_sine = 8'd254;
      7'd120: quarter_sine = 8'd254; 7'd121: quarter_sine = 8'd255; 7'd122: quarter_sine = 8'd255;
      7'd123: quarter_sine = 8'd255; 7'd124: quarter_sine = 8'd255; 7'd125: quarter_sine = 8'd255;
      7'd126: quarter_sine = 8'd255; 7'd127: quarter_sine = 8'd255;
    endcase
  endfunction

  logic [9:0] phase;
  logic [6:0] index;
  logic [7:0] part0, part1, part2, part3, size;

  wire [9:0] shifted = angle[13:4] + 10'((DEGREES * 1024 + 180) / 360);
  wire [7:0] entry0 = quarter_sine({2'd0, index[4:0]});
  wire [7:0] entry1 = quarter_sine({2'd1, index[4:0]});
  wire [7:0] entry2 = quarter_sine({2'd2, index[4:0]});
  wire [7:0] entry3 = quarter_sine({2'd3, index[4:0]});

  always_ff @(posedge clk) begin
    phase <= shifted;
    index <= phase[7:1] ^ {7{phase[8]}};
    {part0, part1, part2, part3} <= {entry0, entry1, entry2, entry3};
    size <= index[6] ? (index[5] ? part3 : part2) : (index[5] ? part1 : part0);
    y <= phase[9] ? -{2'd0, size} : {2'd0, size};
  end
endmodule

module motor_controller_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule
