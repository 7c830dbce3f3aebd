// Measures the back-EMF in every period and takes angle and speed from it. The Hall sensors only bound
// the angle. A speed and load observer feeds a proportional speed loop, and a predictive current loop
// hides the delay. All of it runs as one step a cycle on a pair of multipliers.
//
// Currents and voltages have 12 fraction bits, factors 14 and speeds 16. A turn is 65,536 angle units.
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
  localparam logic [2:0] CONTROL = 3'd0, SPEED = 3'd1, TORQUE = 3'd2, LIMIT = 3'd3, FAULT = 3'd4, ESTIMATE = 3'd5;

  localparam logic [4:0]
    CLARKE = 5'd0, EMF_ALPHA = 5'd1, EMF_BETA = 5'd2, EMF_D = 5'd3, EMF_Q = 5'd4,
    TURN = 5'd5, OBSERVE_LOAD = 5'd6, OBSERVE_SPEED = 5'd7, HALF_TURN = 5'd8,
    DUTY_ALPHA = 5'd9, DUTY_BETA = 5'd10, FLUX_ALPHA = 5'd11, FLUX_BETA = 5'd12,
    PREDICT_D = 5'd13, PREDICT_Q = 5'd14, PREDICT_LAG = 5'd15, ROOM = 5'd16, DEMAND = 5'd17,
    NEED_D = 5'd18, NEED_Q = 5'd19, WEAKEN = 5'd20, VOLTS_D = 5'd21, VOLTS_Q = 5'd22,
    VOLTS_ALPHA = 5'd23, VOLTS_BETA = 5'd24, RECIPROCAL = 5'd25, SCALE_ALPHA = 5'd26,
    SCALE_BETA = 5'd27, SPLIT = 5'd28, MODULATE = 5'd29, IDLE = 5'd30;

  localparam logic signed [15:0] ONE = 16'sd16384, THIRD = 16'sd5461;
  localparam logic signed [15:0] INV_SQRT3 = 16'sd9459, HALF_SQRT3 = 16'sd14189;
  localparam logic signed [15:0] TURNS_PER_RADIAN = 16'sd2608;
  localparam logic signed [15:0] RESISTANCE = 16'sd512;
  // A little below the nominal 2. An error in L turns changes of current into false speed, and the
  // speed loop tolerates that better in this direction. It is also what bounds the three gains.
  localparam logic signed [15:0] INDUCTANCE = 16'sd31744;
  localparam logic signed [15:0] SPEED_OBSERVER_GAIN = 16'sd2300, LOAD_OBSERVER_GAIN = 16'sd5000;
  localparam logic signed [15:0] HALF_SPEED_GAIN = 16'sd28672;
  localparam logic signed [15:0] INV_INERTIA = 16'sd256;
  // Half a sector, plus the errors of the sensors and of the estimate.
  localparam logic signed [15:0] HALL_WINDOW = 16'sd7500;

  // ---------------------------------------------------------------- Protection
  logic        run_q, torque_mode_q;
  logic [4:0]  fault_q, trips;
  logic [2:0]  hall_q;
  logic [1:0]  invalid_count_q;
  logic [8:0]  same_count_q;

  function automatic logic excessive(input logic signed [12:0] current);
    excessive = current > 13'sd1700 || current < -13'sd1700;
  endfunction

  wire signed [12:0] wide_a = {current_a[11], current_a};
  wire signed [12:0] wide_b = {current_b[11], current_b};
  wire hall_invalid = hall == 3'd0 || hall == 3'd7;

  assign trips[0] = excessive(wide_a) || excessive(wide_b) || excessive(wide_a + wide_b);
  assign trips[1] = vbus > 12'd2600;
  assign trips[2] = vbus < 12'd1500;
  assign trips[3] = hall_invalid && invalid_count_q == 2'd2;
  assign trips[4] = hall == hall_q && same_count_q == 9'd299;

  always_ff @(posedge clk) begin
    if (sample) hall_q <= hall;
    if (!run_q) begin
      invalid_count_q <= 2'd0;
      same_count_q <= 9'd0;
    end else if (sample) begin
      invalid_count_q <= hall_invalid ? invalid_count_q + 2'd1 : 2'd0;
      same_count_q <= same_count_q != 9'd0 && hall == hall_q ? same_count_q + 9'd1 : 9'd1;
    end
  end

  // ---------------------------------------------------------------- Registers
  logic signed [15:0] speed_command_q, speed_q;
  logic [11:0] torque_command_q;
  logic [10:0] limit_q;

  always_ff @(posedge clk) begin
    if (rst) begin
      run_q <= 1'b0;
      torque_mode_q <= 1'b0;
      speed_command_q <= 16'sd0;
      torque_command_q <= 12'd0;
      limit_q <= 11'd0;
      fault_q <= 5'd0;
    end else if (sample && run_q && trips != 5'd0) begin
      run_q <= 1'b0;
      fault_q <= trips;
    end else if (psel && penable && pwrite) begin
      case (paddr)
        CONTROL: begin
          run_q <= pwdata[0] && fault_q == 5'd0;
          torque_mode_q <= pwdata[1];
        end
        SPEED:   speed_command_q <= pwdata;
        TORQUE:  torque_command_q <= pwdata[11:0];
        LIMIT:   limit_q <= pwdata[10:0];
        FAULT:   fault_q <= fault_q & ~pwdata[4:0];
        default: ;
      endcase
    end
  end

  always_comb begin
    case (paddr)
      CONTROL:  prdata = {14'd0, torque_mode_q, run_q};
      SPEED:    prdata = speed_command_q;
      TORQUE:   prdata = {4'd0, torque_command_q};
      LIMIT:    prdata = {5'd0, limit_q};
      FAULT:    prdata = {11'd0, fault_q};
      ESTIMATE: prdata = speed_q >>> 2;
      default:  prdata = 16'd0;
    endcase
  end

  // ---------------------------------------------------------------- Sequence
  logic [4:0] step_q;
  logic [2:0] age_q;  // periods since the start, up to 7
  logic       active_q;

  // The gates come on at age 1, so age 2 has the first measurement of the back-EMF.
  wire measuring = age_q >= 3'd2;
  wire tracking = age_q >= 3'd3;
  wire driving = age_q == 3'd7;

  assign gate_enable = run_q && age_q != 3'd0;

  always_ff @(posedge clk) begin
    if (!run_q) begin
      step_q <= IDLE;
      age_q <= 3'd0;
    end else if (sample) begin
      step_q <= CLARKE;
    end else if (step_q != IDLE) begin
      step_q <= step_q + 5'd1;
      if (step_q == MODULATE && !driving) age_q <= age_q + 3'd1;
    end
  end

  // ---------------------------------------------------------------- Angle
  logic signed [15:0] angle_q, half_turn_q;  // at the sample, and the advance in half a period
  logic signed [15:0] sine_q, cosine_q;

  function automatic logic signed [15:0] sector_centre(input logic [2:0] code);
    case (code)
      3'd5:    sector_centre = 16'sd5461;
      3'd1:    sector_centre = 16'sd16384;
      3'd3:    sector_centre = 16'sd27307;
      3'd2:    sector_centre = -16'sd27307;
      3'd6:    sector_centre = -16'sd16384;
      default: sector_centre = -16'sd5461;
    endcase
  endfunction

  // The sine at the middle of each sixteenth of a quadrant.
  function automatic logic signed [15:0] quarter_sine(input logic [3:0] index);
    case (index)
      4'd0:  quarter_sine = 16'sd804;
      4'd1:  quarter_sine = 16'sd2404;
      4'd2:  quarter_sine = 16'sd3981;
      4'd3:  quarter_sine = 16'sd5520;
      4'd4:  quarter_sine = 16'sd7005;
      4'd5:  quarter_sine = 16'sd8423;
      4'd6:  quarter_sine = 16'sd9760;
      4'd7:  quarter_sine = 16'sd11003;
      4'd8:  quarter_sine = 16'sd12140;
      4'd9:  quarter_sine = 16'sd13160;
      4'd10: quarter_sine = 16'sd14053;
      4'd11: quarter_sine = 16'sd14811;
      4'd12: quarter_sine = 16'sd15426;
      4'd13: quarter_sine = 16'sd15893;
      4'd14: quarter_sine = 16'sd16207;
      default: quarter_sine = 16'sd16364;
    endcase
  endfunction

  function automatic logic signed [15:0] coarse_sine(input logic [5:0] index);
    coarse_sine = quarter_sine(index[4] ? ~index[3:0] : index[3:0]);
    if (index[5]) coarse_sine = -coarse_sine;
  endfunction

  // The middle of the last period, the next sample, and the middle of the next period.
  wire [15:0] lead = step_q < TURN ? half_turn_q
                   : step_q < ROOM ? half_turn_q <<< 1
                   : half_turn_q + (half_turn_q <<< 1);
  wire [15:0] phase = angle_q + lead;
  wire signed [15:0] table_sine = coarse_sine(phase[15:10]);
  wire signed [15:0] table_cosine = coarse_sine(phase[15:10] + 6'd16);
  wire signed [11:0] tilt = $signed({~phase[9], phase[8:3]}) * 12'sd25;
  wire signed [19:0] sine_change = $signed(table_cosine[15:7]) * tilt;
  wire signed [19:0] cosine_change = $signed(table_sine[15:7]) * tilt;

  always_ff @(posedge clk) begin
    sine_q <= table_sine + 16'(sine_change >>> 8);
    cosine_q <= table_cosine - 16'(cosine_change >>> 8);
  end

  // ---------------------------------------------------------------- Control law
  logic signed [15:0] i_alpha_q, i_beta_q, bus_q;
  logic signed [15:0] flux_alpha_q, flux_beta_q;  // L i, plus the voltage of the present period
  logic signed [15:0] emf_d_q, emf_q_q;           // filtered, so it includes the model's errors
  logic signed [15:0] load_q;
  logic signed [15:0] next_d_q, next_q_q;         // the current predicted for the next sample
  logic signed [15:0] wanted_d_q, wanted_q_q;
  logic signed [15:0] room_q;                     // the q current that the limit leaves
  logic signed [15:0] x_q, y_q, z_q;              // intermediate results

  function automatic logic signed [15:0] clamp(input logic signed [17:0] value, input logic signed [15:0] low,
                                               input logic signed [15:0] high);
    clamp = value < low ? low : value > high ? high : value[15:0];
  endfunction

  wire signed [15:0] limit = {3'd0, limit_q, 2'd0};
  wire signed [17:0] torque_command = $signed({torque_command_q, 2'd0});
  wire signed [15:0] reactance = speed_q >>> 1;
  wire signed [15:0] speed_error = (speed_command_q <<< 2) - speed_q;
  // Just inside the circle of bus / sqrt(3), which leaves the current loop some voltage.
  wire signed [15:0] most_volts = (bus_q >>> 3) + (bus_q >>> 6) + (bus_q >>> 10);

  // The EMF's q part (y) gives the rotation, and its d part (z) pulls the angle towards the rotor's.
  wire signed [15:0] pull = (speed_q < 0 ? z_q : -z_q) <<< 3;
  wire signed [15:0] rotation = (y_q <<< 2) + pull;
  // A pull beyond what the tolerances explain is the angle catching up, and must not count as speed.
  wire signed [15:0] pace = speed_q < 0 ? -speed_q : speed_q;
  wire signed [15:0] most_pull = 16'sd256 + (pace >>> 3) + (pace >>> 5);
  wire signed [15:0] surprise = (y_q <<< 2) + clamp(pull, -most_pull, most_pull) - speed_q;

  wire signed [15:0] centre = sector_centre(hall_q);
  wire signed [15:0] off_centre = angle_q - centre;

  // The next sample's current, were there no back-EMF.
  wire signed [15:0] free_alpha = (flux_alpha_q >>> 1) + (i_alpha_q >>> 6);
  wire signed [15:0] free_beta = (flux_beta_q >>> 1) + (i_beta_q >>> 6);

  logic signed [15:0] a, b, c, d, addend;
  wire signed [31:0] products = a * b + c * d + 32'sd8192;
  wire signed [17:0] wide_result = $signed(products[31:14]) + addend;
  wire signed [15:0] result = wide_result[15:0];

  always @* begin
    {a, b, c, d, addend} = '0;
    case (step_q)
      CLARKE:        {a, b, c, d} = {i_alpha_q, INV_SQRT3, i_beta_q, INV_SQRT3 <<< 1};
      EMF_ALPHA:     {a, b, addend} = {i_alpha_q, -INDUCTANCE - RESISTANCE, flux_alpha_q};
      EMF_BETA:      {a, b, addend} = {i_beta_q, -INDUCTANCE - RESISTANCE, flux_beta_q};
      EMF_D:         {a, b, c, d} = {x_q, cosine_q, y_q, sine_q};
      EMF_Q:         {a, b, c, d} = {y_q, cosine_q, x_q, -sine_q};
      TURN:          {a, b, addend} = {rotation, TURNS_PER_RADIAN, angle_q};
      OBSERVE_LOAD:  {a, b, addend} = {surprise, -LOAD_OBSERVER_GAIN, load_q};
      OBSERVE_SPEED: {a, b, c, d, addend} = {surprise, SPEED_OBSERVER_GAIN, next_q_q - load_q, INV_INERTIA, speed_q};
      HALF_TURN:     {a, b} = {speed_q, TURNS_PER_RADIAN >>> 1};
      DUTY_ALPHA:    {a, b} = {16'({duty_a, 1'b0}) - 16'(duty_b) - 16'(duty_c), THIRD};
      DUTY_BETA:     {a, b} = {16'(duty_b) - 16'(duty_c), INV_SQRT3};
      FLUX_ALPHA:    {a, b, c, d} = {x_q, bus_q, i_alpha_q, INDUCTANCE};
      FLUX_BETA:     {a, b, c, d} = {y_q, bus_q, i_beta_q, INDUCTANCE};
      PREDICT_D:     {a, b, c, d, addend} = {free_alpha, cosine_q, free_beta, sine_q, -(emf_d_q >>> 1)};
      PREDICT_Q:     {a, b, c, d, addend} = {free_beta, cosine_q, free_alpha, -sine_q, -(emf_q_q >>> 1)};
      PREDICT_LAG:   {a, b, addend} = {emf_q_q, -(speed_q >>> 4), next_d_q};
      // One iteration towards the square root of limit^2 - d^2.
      ROOM:          {a, b, c, d, addend} = {limit - wanted_d_q, (limit + wanted_d_q) <<< 1,
                                             room_q, -(room_q <<< 1), room_q};
      DEMAND:        {a, b, c, d, addend} = {speed_error, HALF_SPEED_GAIN, speed_error, HALF_SPEED_GAIN, load_q};
      // The field is weakened by the voltage that the wanted current will need, before the loop saturates.
      NEED_D:        {a, b, c, d, addend} = {wanted_d_q, RESISTANCE, wanted_q_q, -reactance, emf_d_q};
      NEED_Q:        {a, b, c, d, addend} = {wanted_q_q, RESISTANCE, wanted_d_q, reactance, emf_q_q};
      WEAKEN:        {a, b, c, d, addend} = {most_volts - y_q, (most_volts + y_q) <<< 2,
                                             x_q, -(x_q <<< 2), wanted_d_q};
      // Half of the current's error is removed in each period.
      VOLTS_D:       {a, b, c, d, addend} = {next_d_q, RESISTANCE - ONE, next_q_q, -reactance, emf_d_q + wanted_d_q};
      VOLTS_Q:       {a, b, c, d, addend} = {next_q_q, RESISTANCE - ONE, next_d_q, reactance, emf_q_q + wanted_q_q};
      VOLTS_ALPHA:   {a, b, c, d} = {x_q, cosine_q, y_q, -sine_q};
      VOLTS_BETA:    {a, b, c, d} = {y_q, cosine_q, x_q, sine_q};
      // 1 / bus is about 1 + (1 - bus) + (1 - bus)^2.
      RECIPROCAL:    {a, b, addend} = {ONE - bus_q, ONE - bus_q + ONE, ONE};
      SCALE_ALPHA:   {a, b} = {z_q, x_q};
      SCALE_BETA:    {a, b} = {y_q, x_q};
      SPLIT:         {a, b} = {y_q, HALF_SQRT3};
      default: ;
    endcase
  end

  always_ff @(posedge clk) begin
    if (sample) begin
      i_alpha_q <= {{2{current_a[11]}}, current_a, 2'd0};
      i_beta_q <= {{2{current_b[11]}}, current_b, 2'd0};
      bus_q <= {1'b0, vbus, 3'd0};
      if (!tracking) angle_q <= sector_centre(hall);
    end
    case (step_q)
      CLARKE: i_beta_q <= result;
      EMF_ALPHA, DUTY_ALPHA, NEED_D, VOLTS_D, RECIPROCAL: x_q <= result;
      EMF_BETA, EMF_Q, DUTY_BETA, NEED_Q, VOLTS_Q, VOLTS_BETA, SCALE_BETA, SPLIT: y_q <= result;
      EMF_D, VOLTS_ALPHA, SCALE_ALPHA: z_q <= result;
      TURN: begin
        if (tracking) begin
          angle_q <= result;
          emf_d_q <= emf_d_q + ((z_q - emf_d_q) >>> 2);
          emf_q_q <= emf_q_q + ((y_q - emf_q_q) >>> 2);
        end else begin
          emf_d_q <= measuring ? z_q : 16'sd0;
          emf_q_q <= measuring ? y_q : 16'sd0;
        end
      end
      OBSERVE_LOAD: begin
        load_q <= tracking ? result : 16'sd0;
        if (invalid_count_q == 2'd0) angle_q <= centre + clamp(off_centre, -HALL_WINDOW, HALL_WINDOW);
      end
      OBSERVE_SPEED: speed_q <= tracking ? result : emf_q_q <<< 2;
      HALF_TURN: half_turn_q <= result;
      FLUX_ALPHA: flux_alpha_q <= result;
      FLUX_BETA: flux_beta_q <= result;
      PREDICT_D, PREDICT_LAG: next_d_q <= result;
      PREDICT_Q: next_q_q <= result;
      ROOM: room_q <= measuring ? result : limit;
      DEMAND: wanted_q_q <= driving ? clamp(torque_mode_q ? torque_command : wide_result, -room_q, room_q) : 16'sd0;
      WEAKEN: wanted_d_q <= clamp(wide_result, -limit, 16'sd0);
      default: ;
    endcase
    if (!run_q) wanted_d_q <= 16'sd0;
  end

  // ---------------------------------------------------------------- Modulation
  // The three phases sum to zero, so adding half of the middle one centres the outer two.
  wire signed [15:0] phase_a = z_q;
  wire signed [15:0] phase_b = y_q - (z_q >>> 1);
  wire signed [15:0] phase_c = -y_q - (z_q >>> 1);
  wire a_above_b = phase_a > phase_b;
  wire b_above_c = phase_b > phase_c;
  wire c_above_a = phase_c > phase_a;
  wire signed [15:0] middle = a_above_b == b_above_c ? phase_b : b_above_c == c_above_a ? phase_c : phase_a;
  wire signed [17:0] common = (middle >>> 1) + 18'sd2048;

  always_ff @(posedge clk) begin
    if (!run_q) begin
      duty_a <= 12'd0;
      duty_b <= 12'd0;
      duty_c <= 12'd0;
    end else if (step_q == MODULATE) begin
      duty_a <= 12'(clamp(phase_a + common, 16'sd0, 16'sd4095));
      duty_b <= 12'(clamp(phase_b + common, 16'sd0, 16'sd4095));
      duty_c <= 12'(clamp(phase_c + common, 16'sd0, 16'sd4095));
    end
  end
endmodule
