// A marker bit in the shifter replaces the counter, and picks the bit to send. The registers are
// latches that open while a byte is acknowledged. Gated clocks replace the hold multiplexers.
module i2c_target (
  input  logic        clk,
  input  logic        rst,
  input  logic        scl,
  input  logic        sda,
  output logic        sda_low,
  output logic [31:0] registers
);
  // While `active_q`, the frame is one of these.
  localparam logic [1:0] ADDRESS = 2'b00, POINTER = 2'b01, READ = 2'b10, WRITE = 2'b11;

  logic [9:0] shift_q, shift_d;
  logic [7:0] selected;
  logic [6:0] place;
  logic [1:0] frame_q, pointer_q;
  logic       scl_q, sda_q, active_q, rise, fall, mark, eighth, ninth, good, sending;
  logic       reading, storing;

  always_ff @(posedge clk) {scl_q, sda_q} <= {scl, sda} | {2{rst}};

  assign rise    = scl && !scl_q;
  assign fall    = !scl && scl_q;
  assign mark    = rst || scl && scl_q && sda != sda_q;
  assign ninth   = shift_q[9];
  assign eighth  = shift_q[8] && !ninth;
  assign reading = frame_q == READ;
  assign good    = frame_q[1] || (frame_q[0] ? shift_q[7:2] == '0 : shift_q[7:1] == 7'h4b);
  assign sending = reading ? !(ninth && shift_q[0]) : frame_q == ADDRESS && ninth && shift_q[1];

  // A read frame shifts zeros in behind the marker, up to the ninth sample.
  assign shift_d = rst || scl_q ? 10'd1 : {shift_q[8:0], sda && (!reading || shift_q[8])};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic shift_clk;
  assign shift_clk = clk || !(mark || rise || fall && ninth);
  always_ff @(posedge shift_clk) shift_q <= shift_d;

  for (genvar i = 0; i < 7; i++) assign place[i] = shift_q[7-i];

  always @* begin
    selected = 8'd0;
    for (int i = 0; i < 4; i++) selected = selected | registers[8*i+:8] & {8{pointer_q == 2'(i)}};
  end

  logic fall_clk;
  assign fall_clk = clk || !(mark || fall && active_q);
  always_ff @(posedge fall_clk) begin
    active_q <= !rst && (scl ? !sda : eighth ? good : !reading || sending);
    sda_low  <= !rst && !scl && (eighth ? good && !reading
        : sending && !(ninth ? selected[7] : |(selected[6:0] & place)));
  end

  logic frame_clk;
  assign frame_clk = fall_clk || !(scl || ninth);
  always_ff @(posedge frame_clk) begin
    frame_q <= scl ? ADDRESS : sending ? READ : frame_q == ADDRESS ? POINTER : WRITE;
  end

  logic pointer_clk;
  assign pointer_clk = fall_clk || !(!scl && !rst && eighth && good && frame_q != ADDRESS);
  always_ff @(posedge pointer_clk) pointer_q <= frame_q[1] ? pointer_q + 2'd1 : shift_q[1:0];

  // The byte waits in the shifter from the eighth fall to the next rise, and the pointer has
  // already advanced. A reset opens all the latches to zeros.
  assign storing = sda_low && eighth && frame_q[1] && frame_q[0];

  logic open;
  assign open = !clk && (rst || storing);

  for (genvar i = 0; i < 4; i++) begin : g_register
    logic [7:0] value_l;
    logic       chosen;

    assign chosen = open && (rst || pointer_q == 2'(i + 1));
    always_latch if (chosen) value_l = shift_d[8:1];
    assign registers[8*i+:8] = value_l;
  end
endmodule
