// One truncated Booth multiplier computes c + (a + b) * k in each of a period's 32 cycles, and all words
// of state are latches behind its accumulator. The control law is cut to fit: it works on line-to-line
// values, uses the Hall sensors only to start, and bounds the current by a parabola instead of a circle.
// That costs most of the baseline's margin to the limits.
//
// Currents and voltages have 10 fraction bits, factors 8 and the speed 15. A turn is 16,384 angle units.
// X is phase a less phase c, and Y is b less c. Voltages in the rotor's frame are scaled by 1.5.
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

  localparam logic [4:0]
    EMF_X = 5'd0, EMF_Y = 5'd1, SURPRISE = 5'd6, TURN = 5'd7,
    EMF_D1 = 5'd2, EMF_D2 = 5'd3, EMF_Q1 = 5'd4, EMF_Q2 = 5'd5,
    OBSERVE_LOAD = 5'd8, OBSERVE_SPEED = 5'd9, ROOM = 5'd10, DEMAND = 5'd11,
    FLUX_X1 = 5'd12, FLUX_X2 = 5'd13, FLUX_Y1 = 5'd14, FLUX_Y2 = 5'd15,
    COUPLE_D = 5'd16, COUPLE_Q = 5'd17, NEED_Q = 5'd18, WEAKEN_Q = 5'd19, WEAKEN_D = 5'd20, LEAD = 5'd21,
    VOLTS_X1 = 5'd22, VOLTS_X2 = 5'd23, SCALE_X = 5'd24, VOLTS_Y1 = 5'd25, VOLTS_Y2 = 5'd26, SCALE_Y = 5'd27,
    DUTY_C = 5'd28, DUTY_A = 5'd29, DUTY_B = 5'd30, ACCELERATE = 5'd31;

  // ---------------------------------------------------------------- Samples and protection
  // The stall counter is an LFSR. This is its state at the 300th equal sample.
  localparam logic [8:0] STALLED = 9'd233;

  logic               run_q, torque_mode_q, sample_clk, control_clk;
  logic [4:0]         fault_q, trips;
  logic signed [11:0] a_q, b_q;
  logic [6:0]         bus_q;  // Between 0.75 and 1.25, the top two bits follow from these.
  logic [2:0]         hall_q;
  logic [1:0]         invalid_q;
  logic [8:0]         same_q;
  logic [5:0]         age_q;  // samples since the start

  function automatic logic excessive(input logic [12:0] current);
    logic [11:0] size;
    size = current[11:0] ^ {12{current[12]}};
    excessive = size[11] || &size[10:9] && (size[8] || size[7] && (size[6] || size[5] &&
                (size[4] || size[3] || size[2] && (size[1] || size[0] || current[12]))));
  endfunction

  wire [12:0] wide_a = {current_a[11], current_a};
  wire [12:0] wide_b = {current_b[11], current_b};
  wire hall_invalid = hall == 3'd0 || hall == 3'd7;
  wire idle = age_q == 6'd0;
  wire starting = age_q[5:3] == 3'd0;  // No torque yet, and the Hall sensors give the angle.
  wire aligned = age_q[5] && age_q[3];  // From here on, corrections of the angle count as speed.
  wire hall_same = hall == hall_q && !idle;

  assign trips[0] = excessive(wide_a) || excessive(wide_b) || excessive(wide_a + wide_b);
  assign trips[1] = vbus[11] && (vbus[10] || vbus[9] && (|vbus[8:6] || vbus[5] &&
                    (vbus[4] || vbus[3] && |vbus[2:0])));  // above 2600
  assign trips[2] = !(vbus[11] || vbus[10] && (vbus[9] || &vbus[8:6] && (vbus[5] || &vbus[4:2])));
  assign trips[3] = hall_invalid && invalid_q[1];
  assign trips[4] = hall_same && same_q == STALLED;
  assign gate_enable = run_q && !idle;

  motor_controller_gate sample_gate (.clk, .enable(sample || !run_q), .gated(sample_clk));

  always_ff @(posedge sample_clk) begin
    a_q <= current_a;
    b_q <= current_b;
    bus_q <= vbus[9:3];
    hall_q <= hall;
    invalid_q <= hall_invalid && run_q ? {invalid_q[0], 1'b1} : 2'd0;
    same_q <= hall_same ? {same_q[7:0], same_q[8] ~^ same_q[4]} : 9'd0;
    age_q <= run_q ? age_q + {5'd0, !aligned} : 6'd0;
  end

  // ---------------------------------------------------------------- Registers
  logic               rst_q;
  logic [15:0]        target_q;
  logic [11:0]        torque_q;
  logic [10:0]        limit_q;
  logic signed [13:0] speed_q;

  // These three are written after the setup edge, while the data is sure to stand still.
  wire        setup = psel && pwrite && !penable;
  wire        write = psel && pwrite && penable;
  wire [15:0] data = rst_q ? 16'd0 : pwdata;
  wire        checked = sample && run_q;

  motor_controller_word #(16) target (.clk, .write(rst || setup && paddr == SPEED), .d(data), .q(target_q));
  motor_controller_word #(12) torque (
    .clk, .write(rst || setup && paddr == TORQUE), .d(data[11:0]), .q(torque_q));
  motor_controller_word #(11) limit (
    .clk, .write(rst || setup && paddr == LIMIT), .d(data[10:0]), .q(limit_q));
  motor_controller_gate control_gate (.clk, .enable(rst || write || checked), .gated(control_clk));

  always_ff @(posedge clk) rst_q <= rst;

  always_ff @(posedge control_clk) begin
    if (rst) {run_q, torque_mode_q, fault_q} <= '0;
    else if (sample) {run_q, fault_q} <= {trips == 5'd0, trips};
    else if (paddr == CONTROL) {torque_mode_q, run_q} <= {pwdata[1], pwdata[0] && fault_q == 5'd0};
    else if (paddr == FAULT) fault_q <= fault_q & ~pwdata[4:0];
  end

  assign prdata = {16{paddr == CONTROL}} & {14'd0, torque_mode_q, run_q}
                | {16{paddr == SPEED}} & target_q
                | {16{paddr == TORQUE}} & {4'd0, torque_q}
                | {16{paddr == LIMIT}} & {5'd0, limit_q}
                | {16{paddr == FAULT}} & {11'd0, fault_q}
                | {16{paddr == ESTIMATE}} & {{3{speed_q[13]}}, speed_q[13:3], 2'd2};

  // ---------------------------------------------------------------- State
  logic [4:0]         step_q;
  logic signed [13:0] acc_q;
  logic signed [13:0] flux_x_q, flux_y_q;  // L i plus the period's voltage, or for a while the EMF
  logic signed [11:0] d_q, q_q;            // the EMF, then the voltage to feed forward
  logic signed [11:0] load_q;
  logic [11:0]        angle_q;             // in the middle of a period
  logic [9:0]    lead_q;
  logic signed [8:0]  wanted_d_q;
  logic signed [7:0]  wanted_q_q;
  logic [6:0]         room_q;              // the q current that the limit leaves
  logic signed [10:0] volts_x_q;
  logic [6:0]         duty_a_q, duty_b_q, duty_c_q;
  logic               swinging_q;

  wire [31:0] at = 32'd1 << step_q;

  // The demand has 8 fraction bits.
  wire [10:0] size = acc_q[12:2] ^ {11{acc_q[13]}};
  wire        limited = size > {4'd0, room_q};
  wire [7:0]  demand = limited ? {1'b0, room_q} ^ {8{acc_q[13]}} : acc_q[9:2];
  wire [8:0]  weakening = acc_q[13] ? acc_q[11:3] : 9'd0;
  wire [6:0]  duty = acc_q[13] ? 7'd0 : acc_q[12:10] != 3'd0 ? 7'd127 : acc_q[9:3];

  motor_controller_word #(14) flux_x (
    .clk, .write(idle || at[EMF_X] || at[SURPRISE] || at[FLUX_X2]), .d(acc_q), .q(flux_x_q));
  motor_controller_word #(14) flux_y (
    .clk, .write(idle || at[EMF_Y] || at[FLUX_Y2]), .d(acc_q), .q(flux_y_q));
  motor_controller_word #(12) d (.clk, .write(at[EMF_D2] || at[COUPLE_D]), .d(acc_q[11:0]), .q(d_q));
  motor_controller_word #(12) q (
    .clk, .write(at[EMF_Q2] || at[COUPLE_Q] || at[SCALE_Y]), .d(acc_q[11:0]), .q(q_q));
  motor_controller_word #(14) speed (
    .clk, .write(idle || at[OBSERVE_SPEED] || at[ACCELERATE]), .d(acc_q), .q(speed_q));
  motor_controller_word #(12) load (.clk, .write(idle || at[OBSERVE_LOAD]), .d(acc_q[11:0]), .q(load_q));
  motor_controller_word #(12) angle (.clk, .write(idle || at[TURN]), .d(acc_q[13:2]), .q(angle_q));
  motor_controller_word #(10) lead (.clk, .write(at[LEAD]), .d(acc_q[13-:10]), .q(lead_q));
  motor_controller_word #(9) wanted_d (
    .clk, .write(idle || at[WEAKEN_D] && !swinging_q), .d(weakening), .q(wanted_d_q));
  motor_controller_word #(7) room (.clk, .write(at[ROOM]), .d(acc_q[10:4]), .q(room_q));
  motor_controller_word #(11) volts_x (.clk, .write(at[SCALE_X]), .d(acc_q[11:1]), .q(volts_x_q));
  motor_controller_word #(7) leg_a (.clk, .write(idle || at[DUTY_A]), .d(duty), .q(duty_a_q));
  motor_controller_word #(7) leg_b (.clk, .write(idle || at[DUTY_B]), .d(duty), .q(duty_b_q));
  motor_controller_word #(7) leg_c (.clk, .write(idle || at[DUTY_C]), .d(duty), .q(duty_c_q));

  // At speed there is little voltage to raise the torque with, so the demand rises by 1/8 in a period.
  // The field stays as it is while the demand swings across to its limit.
  logic demand_clk;
  wire  reverse = speed_q[13];
  wire  fast = speed_q[12] != reverse;
  wire  rising = ($signed(demand[7:3]) > $signed(wanted_q_q[7:3])) != reverse;
  wire  slewing = fast && demand[7] == reverse && rising && demand[7:3] != wanted_q_q[7:3];

  motor_controller_gate demand_gate (.clk, .enable(at[FLUX_X1]), .gated(demand_clk));

  always_ff @(posedge demand_clk) begin
    wanted_q_q <= demand;
    swinging_q <= slewing && limited;
    if (slewing) wanted_q_q[7:3] <= wanted_q_q[7:3] + {{4{reverse}}, 1'b1};
  end

  // The five low bits are 15 or 16. The observer knows the coarse duty cycles, so they only add ripple.
  assign duty_a = {duty_a_q, duty_a_q[0], {4{!duty_a_q[0]}}};
  assign duty_b = {duty_b_q, duty_b_q[0], {4{!duty_b_q[0]}}};
  assign duty_c = {duty_c_q, duty_c_q[0], {4{!duty_c_q[0]}}};

  // ---------------------------------------------------------------- Tables
  // The sine at the middle of each step of a quadrant.
  function automatic logic [7:0] quarter_sine(input logic [7:0] index);
    case (index)
      8'd0: quarter_sine = 8'd1;     8'd1: quarter_sine = 8'd2;     8'd2: quarter_sine = 8'd4;
      8'd3: quarter_sine = 8'd5;     8'd4: quarter_sine = 8'd7;     8'd5: quarter_sine = 8'd9;
      8'd6: quarter_sine = 8'd10;    8'd7: quarter_sine = 8'd12;    8'd8: quarter_sine = 8'd13;
      8'd9: quarter_sine = 8'd15;    8'd10: quarter_sine = 8'd16;   8'd11: quarter_sine = 8'd18;
      8'd12: quarter_sine = 8'd20;   8'd13: quarter_sine = 8'd21;   8'd14: quarter_sine = 8'd23;
      8'd15: quarter_sine = 8'd24;   8'd16: quarter_sine = 8'd26;   8'd17: quarter_sine = 8'd27;
      8'd18: quarter_sine = 8'd29;   8'd19: quarter_sine = 8'd30;   8'd20: quarter_sine = 8'd32;
      8'd21: quarter_sine = 8'd34;   8'd22: quarter_sine = 8'd35;   8'd23: quarter_sine = 8'd37;
      8'd24: quarter_sine = 8'd38;   8'd25: quarter_sine = 8'd40;   8'd26: quarter_sine = 8'd41;
      8'd27: quarter_sine = 8'd43;   8'd28: quarter_sine = 8'd44;   8'd29: quarter_sine = 8'd46;
      8'd30: quarter_sine = 8'd48;   8'd31: quarter_sine = 8'd49;   8'd32: quarter_sine = 8'd51;
      8'd33: quarter_sine = 8'd52;   8'd34: quarter_sine = 8'd54;   8'd35: quarter_sine = 8'd55;
      8'd36: quarter_sine = 8'd57;   8'd37: quarter_sine = 8'd58;   8'd38: quarter_sine = 8'd60;
      8'd39: quarter_sine = 8'd61;   8'd40: quarter_sine = 8'd63;   8'd41: quarter_sine = 8'd64;
      8'd42: quarter_sine = 8'd66;   8'd43: quarter_sine = 8'd67;   8'd44: quarter_sine = 8'd69;
      8'd45: quarter_sine = 8'd70;   8'd46: quarter_sine = 8'd72;   8'd47: quarter_sine = 8'd73;
      8'd48: quarter_sine = 8'd75;   8'd49: quarter_sine = 8'd76;   8'd50: quarter_sine = 8'd78;
      8'd51: quarter_sine = 8'd79;   8'd52: quarter_sine = 8'd81;   8'd53: quarter_sine = 8'd82;
      8'd54: quarter_sine = 8'd84;   8'd55: quarter_sine = 8'd85;   8'd56: quarter_sine = 8'd87;
      8'd57: quarter_sine = 8'd88;   8'd58: quarter_sine = 8'd90;   8'd59: quarter_sine = 8'd91;
      8'd60: quarter_sine = 8'd93;   8'd61: quarter_sine = 8'd94;   8'd62: quarter_sine = 8'd96;
      8'd63: quarter_sine = 8'd97;   8'd64: quarter_sine = 8'd98;   8'd65: quarter_sine = 8'd100;
      8'd66: quarter_sine = 8'd101;  8'd67: quarter_sine = 8'd103;  8'd68: quarter_sine = 8'd104;
      8'd69: quarter_sine = 8'd106;  8'd70: quarter_sine = 8'd107;  8'd71: quarter_sine = 8'd108;
      8'd72: quarter_sine = 8'd110;  8'd73: quarter_sine = 8'd111;  8'd74: quarter_sine = 8'd113;
      8'd75: quarter_sine = 8'd114;  8'd76: quarter_sine = 8'd116;  8'd77: quarter_sine = 8'd117;
      8'd78: quarter_sine = 8'd118;  8'd79: quarter_sine = 8'd120;  8'd80: quarter_sine = 8'd121;
      8'd81: quarter_sine = 8'd122;  8'd82: quarter_sine = 8'd124;  8'd83: quarter_sine = 8'd125;
      8'd84: quarter_sine = 8'd127;  8'd85: quarter_sine = 8'd128;  8'd86: quarter_sine = 8'd129;
      8'd87: quarter_sine = 8'd131;  8'd88: quarter_sine = 8'd132;  8'd89: quarter_sine = 8'd133;
      8'd90: quarter_sine = 8'd135;  8'd91: quarter_sine = 8'd136;  8'd92: quarter_sine = 8'd137;
      8'd93: quarter_sine = 8'd139;  8'd94: quarter_sine = 8'd140;  8'd95: quarter_sine = 8'd141;
      8'd96: quarter_sine = 8'd143;  8'd97: quarter_sine = 8'd144;  8'd98: quarter_sine = 8'd145;
      8'd99: quarter_sine = 8'd146;  8'd100: quarter_sine = 8'd148; 8'd101: quarter_sine = 8'd149;
      8'd102: quarter_sine = 8'd150; 8'd103: quarter_sine = 8'd152; 8'd104: quarter_sine = 8'd153;
      8'd105: quarter_sine = 8'd154; 8'd106: quarter_sine = 8'd155; 8'd107: quarter_sine = 8'd157;
      8'd108: quarter_sine = 8'd158; 8'd109: quarter_sine = 8'd159; 8'd110: quarter_sine = 8'd160;
      8'd111: quarter_sine = 8'd161; 8'd112: quarter_sine = 8'd163; 8'd113: quarter_sine = 8'd164;
      8'd114: quarter_sine = 8'd165; 8'd115: quarter_sine = 8'd166; 8'd116: quarter_sine = 8'd167;
      8'd117: quarter_sine = 8'd169; 8'd118: quarter_sine = 8'd170; 8'd119: quarter_sine = 8'd171;
      8'd120: quarter_sine = 8'd172; 8'd121: quarter_sine = 8'd173; 8'd122: quarter_sine = 8'd174;
      8'd123: quarter_sine = 8'd176; 8'd124: quarter_sine = 8'd177; 8'd125: quarter_sine = 8'd178;
      8'd126: quarter_sine = 8'd179; 8'd127: quarter_sine = 8'd180; 8'd128: quarter_sine = 8'd181;
      8'd129: quarter_sine = 8'd182; 8'd130: quarter_sine = 8'd183; 8'd131: quarter_sine = 8'd184;
      8'd132: quarter_sine = 8'd186; 8'd133: quarter_sine = 8'd187; 8'd134: quarter_sine = 8'd188;
      8'd135: quarter_sine = 8'd189; 8'd136: quarter_sine = 8'd190; 8'd137: quarter_sine = 8'd191;
      8'd138: quarter_sine = 8'd192; 8'd139: quarter_sine = 8'd193; 8'd140: quarter_sine = 8'd194;
      8'd141: quarter_sine = 8'd195; 8'd142: quarter_sine = 8'd196; 8'd143: quarter_sine = 8'd197;
      8'd144: quarter_sine = 8'd198; 8'd145: quarter_sine = 8'd199; 8'd146: quarter_sine = 8'd200;
      8'd147: quarter_sine = 8'd201; 8'd148: quarter_sine = 8'd202; 8'd149: quarter_sine = 8'd203;
      8'd150: quarter_sine = 8'd204; 8'd151: quarter_sine = 8'd205; 8'd152: quarter_sine = 8'd206;
      8'd153: quarter_sine = 8'd207; 8'd154: quarter_sine = 8'd207; 8'd155: quarter_sine = 8'd208;
      8'd156: quarter_sine = 8'd209; 8'd157: quarter_sine = 8'd210; 8'd158: quarter_sine = 8'd211;
      8'd159: quarter_sine = 8'd212; 8'd160: quarter_sine = 8'd213; 8'd161: quarter_sine = 8'd214;
      8'd162: quarter_sine = 8'd215; 8'd163: quarter_sine = 8'd215; 8'd164: quarter_sine = 8'd216;
      8'd165: quarter_sine = 8'd217; 8'd166: quarter_sine = 8'd218; 8'd167: quarter_sine = 8'd219;
      8'd168: quarter_sine = 8'd219; 8'd169: quarter_sine = 8'd220; 8'd170: quarter_sine = 8'd221;
      8'd171: quarter_sine = 8'd222; 8'd172: quarter_sine = 8'd223; 8'd173: quarter_sine = 8'd223;
      8'd174: quarter_sine = 8'd224; 8'd175: quarter_sine = 8'd225; 8'd176: quarter_sine = 8'd226;
      8'd177: quarter_sine = 8'd226; 8'd178: quarter_sine = 8'd227; 8'd179: quarter_sine = 8'd228;
      8'd180: quarter_sine = 8'd228; 8'd181: quarter_sine = 8'd229; 8'd182: quarter_sine = 8'd230;
      8'd183: quarter_sine = 8'd231; 8'd184: quarter_sine = 8'd231; 8'd185: quarter_sine = 8'd232;
      8'd186: quarter_sine = 8'd233; 8'd187: quarter_sine = 8'd233; 8'd188: quarter_sine = 8'd234;
      8'd189: quarter_sine = 8'd234; 8'd190: quarter_sine = 8'd235; 8'd191: quarter_sine = 8'd236;
      8'd192: quarter_sine = 8'd236; 8'd193: quarter_sine = 8'd237; 8'd194: quarter_sine = 8'd237;
      8'd195: quarter_sine = 8'd238; 8'd196: quarter_sine = 8'd239; 8'd197: quarter_sine = 8'd239;
      8'd198: quarter_sine = 8'd240; 8'd199: quarter_sine = 8'd240; 8'd200: quarter_sine = 8'd241;
      8'd201: quarter_sine = 8'd241; 8'd202: quarter_sine = 8'd242; 8'd203: quarter_sine = 8'd242;
      8'd204: quarter_sine = 8'd243; 8'd205: quarter_sine = 8'd243; 8'd206: quarter_sine = 8'd244;
      8'd207: quarter_sine = 8'd244; 8'd208: quarter_sine = 8'd245; 8'd209: quarter_sine = 8'd245;
      8'd210: quarter_sine = 8'd246; 8'd211: quarter_sine = 8'd246; 8'd212: quarter_sine = 8'd246;
      8'd213: quarter_sine = 8'd247; 8'd214: quarter_sine = 8'd247; 8'd215: quarter_sine = 8'd248;
      8'd216: quarter_sine = 8'd248; 8'd217: quarter_sine = 8'd248; 8'd218: quarter_sine = 8'd249;
      8'd219: quarter_sine = 8'd249; 8'd220: quarter_sine = 8'd249; 8'd221: quarter_sine = 8'd250;
      8'd222: quarter_sine = 8'd250; 8'd223: quarter_sine = 8'd250; 8'd224: quarter_sine = 8'd251;
      8'd225: quarter_sine = 8'd251; 8'd226: quarter_sine = 8'd251; 8'd227: quarter_sine = 8'd252;
      8'd228: quarter_sine = 8'd252; 8'd229: quarter_sine = 8'd252; 8'd230: quarter_sine = 8'd252;
      8'd231: quarter_sine = 8'd253; 8'd232: quarter_sine = 8'd253; 8'd233: quarter_sine = 8'd253;
      8'd234: quarter_sine = 8'd253; 8'd235: quarter_sine = 8'd253; 8'd236: quarter_sine = 8'd254;
      8'd237: quarter_sine = 8'd254; 8'd238: quarter_sine = 8'd254; 8'd239: quarter_sine = 8'd254;
      8'd240: quarter_sine = 8'd254; 8'd241: quarter_sine = 8'd254; 8'd242: quarter_sine = 8'd255;
      8'd243: quarter_sine = 8'd255; 8'd244: quarter_sine = 8'd255; 8'd245: quarter_sine = 8'd255;
      8'd246: quarter_sine = 8'd255; 8'd247: quarter_sine = 8'd255; 8'd248: quarter_sine = 8'd255;
      8'd249: quarter_sine = 8'd255; 8'd250: quarter_sine = 8'd255; 8'd251: quarter_sine = 8'd255;
      8'd252: quarter_sine = 8'd255; 8'd253: quarter_sine = 8'd255; 8'd254: quarter_sine = 8'd255;
      8'd255: quarter_sine = 8'd255;
    endcase
  endfunction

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

  logic [9:0] offset;

  always_comb begin
    case (step_q)
      EMF_D1, VOLTS_Y2: offset = 10'd256;  // 90 degrees
      EMF_D2:           offset = 10'd939;  // -30 degrees
      EMF_Q1:           offset = 10'd512;  // 180 degrees
      EMF_Q2, VOLTS_X1: offset = 10'd171;  // 60 degrees
      VOLTS_X2:         offset = 10'd427;  // 150 degrees
      VOLTS_Y1:         offset = 10'd0;  // 0 degrees
      default:          offset = 'x;
    endcase
  end

  wire [9:0] phase = (step_q[4] ? lead_q : angle_q[11-:10]) + offset;
  wire [9:0] sine = {2'd0, quarter_sine(phase[7:0] ^ {8{phase[8]}})} ^ {10{phase[9]}};

  // ---------------------------------------------------------------- Operands
  // An inversion stands for a negation wherever one count is of no account.
  wire signed [12:0] id = 13'($signed({wanted_d_q, 3'd4}));
  wire signed [12:0] iq = 13'($signed({wanted_q_q, 4'd8}));
  wire signed [12:0] pull = {d_q, 1'b0} ^ {13{!q_q[11]}};
  wire [9:0]         bus = {1'b0, !bus_q[6], bus_q[6], bus_q};
  wire               x_lower = $signed(volts_x_q[10:3]) < $signed(q_q[11:4]);

  wire line_x = at[EMF_X] || at[FLUX_X1];
  wire line_y = at[EMF_Y] || at[FLUX_Y1];
  wire out_d = at[VOLTS_X1] || at[VOLTS_Y1];
  wire out_q = at[VOLTS_X2] || at[VOLTS_Y2];
  wire rotating = at[EMF_D1] || at[EMF_D2] || at[EMF_Q1] || at[EMF_Q2] || out_d || out_q;
  wire scaling = at[SCALE_X] || at[SCALE_Y];
  wire observing = at[OBSERVE_LOAD] || at[OBSERVE_SPEED];
  wire regulating = at[DEMAND] && !starting && !torque_mode_q;

  wire [12:0] a =
      (line_x ? {a_q, 1'b0} : 13'd0)
    | (line_y ? {b_q, 1'b0} : 13'd0)
    | (at[EMF_D1] || at[EMF_Q1] || observing ? flux_x_q[12:0] : 13'd0)
    | (at[EMF_D2] || at[EMF_Q2] ? flux_y_q[12:0] : 13'd0)
    | (at[SURPRISE] || at[TURN] || out_q || at[DUTY_B] || at[DUTY_C] && !x_lower ? 13'(q_q) : 13'd0)
    | (out_d || at[WEAKEN_D] ? 13'(d_q) : 13'd0)
    | (at[DEMAND] ? {target_q[12], target_q[12:1]} : 13'd0)
    | (at[FLUX_X2] ? {3'd0, duty_a_q, 3'd0} : 13'd0)
    | (at[FLUX_Y2] ? {3'd0, duty_b_q, 3'd0} : 13'd0)
    | (at[COUPLE_D] ? ~iq : 13'd0)
    | (at[COUPLE_Q] || at[NEED_Q] || at[ROOM] ? id : 13'd0)
    | (at[WEAKEN_Q] || scaling ? acc_q[12:0] : 13'd0)
    | (at[DUTY_A] || at[DUTY_C] && x_lower ? 13'($signed({volts_x_q, 1'b0})) : 13'd0)
    | (at[ACCELERATE] ? 13'(load_q) : 13'd0);

  wire [12:0] b =
      (line_x ? 13'(b_q) : 13'd0)
    | (line_y ? 13'(a_q) : 13'd0)
    | (at[TURN] || at[SURPRISE] && aligned ? pull : 13'd0)
    | (at[DEMAND] || at[LEAD] ? ~13'(speed_q >>> 2) : 13'd0)
    | (at[FLUX_X2] || at[FLUX_Y2] ? ~{3'd0, duty_c_q, 3'd0} : 13'd0)
    | (at[WEAKEN_Q] ? {3'd0, most_volts(bus_q[6:2]), 3'd0} ^ {13{!reverse}} : 13'd0)
    | (out_d ? id : 13'd0)
    | (out_q ? iq : 13'd0)
    | (at[ACCELERATE] ? ~iq : 13'd0)
    | (at[ROOM] ? 13'(id >>> 2) : 13'd0)
    | (at[WEAKEN_D] ? 13'(d_q >>> 1) : 13'd0)
    | (at[SCALE_X] ? ~13'(flux_x_q >>> 5) : 13'd0)
    | (at[SCALE_Y] ? ~13'(flux_y_q >>> 5) : 13'd0);

  wire [9:0] k =
      (at[EMF_X] || at[EMF_Y] ? -10'd512 : 10'd0)
    | (at[FLUX_X1] || at[FLUX_Y1] ? 10'd504 : 10'd0)
    | (rotating ? sine : 10'd0)
    | (at[SURPRISE] ? 10'd342 : 10'd0)
    | (at[TURN] ? 10'd109 : 10'd0)
    | (at[LEAD] ? -10'd56 : 10'd0)
    | (at[OBSERVE_LOAD] && !starting ? -10'd156 : 10'd0)
    | (at[OBSERVE_SPEED] ? (starting ? 10'd511 : 10'd144) : 10'd0)
    | (regulating ? 10'd384 : 10'd0)
    | (at[ACCELERATE] && !starting ? -10'd8 : 10'd0)
    | (at[ROOM] ? ~10'(wanted_d_q) : 10'd0)
    | (at[WEAKEN_D] ? ~10'(d_q >>> 2) : 10'd0)
    | (at[FLUX_X2] || at[FLUX_Y2] ? bus : 10'd0)
    | (at[COUPLE_D] || at[COUPLE_Q] ? 10'(speed_q >>> 6) : 10'd0)
    | (at[NEED_Q] ? 10'(speed_q >>> 7) : 10'd0)
    | (at[WEAKEN_Q] ? 10'd256 ^ {10{!reverse}} : 10'd0)
    | (scaling ? {1'b0, reciprocal(bus_q[6:2]), 2'd0} : 10'd0)
    | (at[DUTY_C] ? -10'd512 : 10'd0)
    | (at[DUTY_A] || at[DUTY_B] ? 10'd511 : 10'd0);

  wire [13:0] c =
      (at[EMF_X] ? flux_x_q : 14'd0)
    | (at[EMF_Y] ? flux_y_q : 14'd0)
    | (at[EMF_D2] || at[EMF_Q2] || at[FLUX_X2] || at[FLUX_Y2] || at[WEAKEN_D] || out_q ? acc_q : 14'd0)
    | (at[SURPRISE] ? ~14'(speed_q >>> 2) : 14'd0)
    | (at[OBSERVE_SPEED] || at[ACCELERATE] ? speed_q : 14'd0)
    | (at[TURN] && starting ? {sector_centre(hall_q), 8'd0} : 14'd0)
    | (at[TURN] && !starting || at[LEAD] ? {angle_q, 2'd2} : 14'd0)
    | (at[OBSERVE_LOAD] ? 14'(load_q) : 14'd0)
    | (regulating ? 14'(load_q >>> 2) : 14'd0)
    | (at[DEMAND] && !starting && torque_mode_q ? 14'($signed(torque_q[11:2])) : 14'd0)
    | (at[ROOM] ? {3'd0, limit_q[10:3], 3'd4} : 14'd0)
    | (at[COUPLE_D] ? 14'(d_q) : 14'd0)
    | (at[COUPLE_Q] || at[NEED_Q] ? 14'(q_q) : 14'd0)
    | (at[WEAKEN_Q] ? 14'(id) : 14'd0)
    | (at[VOLTS_X1] ? ~14'(flux_x_q >>> 2) : 14'd0)
    | (at[VOLTS_Y1] ? ~14'(flux_y_q >>> 2) : 14'd0)
    | (at[DUTY_A] || at[DUTY_B] ? {4'd0, duty_c_q, 3'd4} : 14'd0);

  // ---------------------------------------------------------------- Multiplier
  // Each Booth row keeps 2 bits below the result's. Its sign is inverted, which `BIAS` takes back.
  localparam int GUARD = 2, WIDTH = 14 + GUARD;
  localparam logic [21:0] SIGNS = 22'h155 << 13;
  localparam logic [WIDTH-1:0] BIAS = WIDTH'(4) - SIGNS[21-:WIDTH];

  wire [12:0] sum = a + b;
  wire [10:0] digits = {k, rotating && phase[9]};  // The last bit completes the sine's negation.
  wire [WIDTH-1:0] row[5];

  for (genvar n = 0; n < 5; n++) begin : g_row
    wire [2:0]  digit = digits[2*n+:3];
    wire        once = digit[1] != digit[0];
    wire        twice = digit == 3'b011 || digit == 3'b100;
    wire [13:0] flipped = {sum[12], sum} ^ {14{digit[2]}};
    wire [13:0] part = {14{once}} & flipped | {14{twice}} & {flipped[12:0], digit[2]};
    wire [21:0] placed = {8'd0, !part[13], part[12:0]} << 2 * n;
    assign row[n] = placed[21-:WIDTH];
  end

  wire [WIDTH-1:0] total = {c, GUARD'(0)} + row[0] + row[1] + row[2] + row[3] + row[4] + BIAS;

  always_ff @(posedge clk) begin
    step_q <= idle ? 5'd0 : step_q + 5'd1;
    acc_q <= idle ? 14'd0 : total[GUARD+:14];
  end
endmodule

// A word of latches that opens for the half cycle after an edge with `write` high.
module motor_controller_word #(parameter int BITS = 1) (
  input  logic            clk,
  input  logic            write,
  input  logic [BITS-1:0] d,
  output logic [BITS-1:0] q
);
  logic open;

  motor_controller_gate gate (.clk, .enable(write), .gated(open));
  always_latch if (open) q <= d;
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
