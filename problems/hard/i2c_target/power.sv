// A marker bit in the shifter replaces the counter, and idle is a read frame without one. The
// registers are latches that see only a byte to be stored. Each group of flops is clocked only when
// it may change, which takes many clock gates.
module i2c_target (
  input  logic        clk,
  input  logic        rst,
  input  logic        scl,
  input  logic        sda,
  output logic        sda_low,
  output logic [31:0] registers
);
  localparam logic [1:0] ADDRESS = 2'b00, POINTER = 2'b01, READ = 2'b10, WRITE = 2'b11;

  logic [8:0] shift_q;
  logic [7:0] received, selected;
  logic [6:0] place;
  logic [1:0] frame_q, pointer_q;
  logic       scl_q, sda_q, restart, eighth, ninth, reading, good, goes_on, wants_read, sending;

  // No clock runs unless a line changes or a byte is stored. `sda` counts only while `scl` is high.
  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic event_clk, sda_clk, sampling, storing;
  assign sampling  = rst || scl && sda != sda_q;
  assign storing   = ninth && frame_q == WRITE && !scl_q;
  assign event_clk = clk || !(sampling || scl != scl_q || storing);
  assign sda_clk   = event_clk || !sampling;

  always_ff @(posedge event_clk) scl_q <= rst || scl;
  always_ff @(posedge sda_clk) sda_q <= rst || sda;

  // The state changes only at a fall, or else at a START, a STOP or a reset, which restart it.
  logic step_clk;
  assign step_clk = event_clk || !(rst || scl_q);
  assign restart  = sampling && (rst || scl_q);

  assign ninth      = shift_q[8];
  assign eighth     = shift_q[7] && !ninth;
  assign received   = ~shift_q[7:0];
  assign reading    = frame_q == READ;
  assign good       = frame_q[1] || (frame_q[0] ? received[6:1] == '0 : received[6:0] == 7'h4b);
  assign goes_on    = reading ? !sda_q : sda_low;
  assign wants_read = reading || frame_q == ADDRESS && received[0];

  // Each fall shifts in the inverse of the last sample, so the one after a START makes the marker.
  // A read frame shifts in zeros.
  always_ff @(posedge step_clk) begin
    shift_q[3:1] <= shift_q[2:0] & {3{!restart && !ninth}};
    shift_q[0]   <= !restart && (ninth ? goes_on : !sda_q && !reading);
  end

  // The top of the shifter rests until the marker reaches it.
  logic top_clk;
  assign top_clk = step_clk || !(restart || shift_q[8:3] != '0);
  always_ff @(posedge top_clk) shift_q[8:4] <= shift_q[7:3] & {5{!restart && !ninth}};

  for (genvar i = 0; i < 7; i++) assign place[i] = shift_q[6-i];

  always @* begin
    selected = 8'd0;
    for (int i = 0; i < 4; i++) selected = selected | registers[8*i+:8] & {8{pointer_q == 2'(i)}};
  end

  assign sending = ninth ? goes_on && wants_read && !selected[7]
                         : reading && |(~selected[6:0] & place);

  logic answer_clk;
  assign answer_clk = step_clk || !(restart || reading || shift_q[8:7] != '0);
  always_ff @(posedge answer_clk) sda_low <= !restart && (sending || eighth && good && !reading);

  // A frame that was not acknowledged ends in idle at its ninth fall.
  logic frame_clk;
  assign frame_clk = answer_clk || !(restart || ninth);
  always_ff @(posedge frame_clk) begin
    if (restart) frame_q <= rst || sda ? READ : ADDRESS;
    else frame_q <= wants_read || !sda_low ? READ : frame_q == ADDRESS ? POINTER : WRITE;
  end

  logic pointer_clk;
  assign pointer_clk = answer_clk || !(!restart && eighth && good && frame_q != ADDRESS);
  always_ff @(posedge pointer_clk) begin
    pointer_q <= frame_q[1] ? pointer_q + 2'd1 : {received[0], sda_q};
  end

  // The byte waits in the shifter from the eighth fall to the ninth, and the pointer has already
  // advanced. A reset opens all the latches to zeros.
  logic [7:0] stored;
  logic       open;

  assign stored = received & {8{storing && !rst}};
  assign open = !event_clk && (rst || storing);

  for (genvar i = 0; i < 4; i++) begin : g_register
    logic [7:0] value_l;
    logic       chosen;

    assign chosen = open && (rst || pointer_q == 2'(i + 1));
    always_latch if (chosen) value_l = stored;
    assign registers[8*i+:8] = value_l;
  end
endmodule
