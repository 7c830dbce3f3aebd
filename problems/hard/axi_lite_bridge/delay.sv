// Flops say beforehand whether a write or a read can start, and whether its address is bad.
// Addresses are decoded as they arrive, and every empty slot copies its inputs on a gated clock.
// It takes more flops.
module axi_lite_bridge (
  input  logic        clk,
  input  logic        rst,
  input  logic        awvalid,
  output logic        awready,
  input  logic [5:0]  awaddr,
  input  logic        wvalid,
  output logic        wready,
  input  logic [15:0] wdata,
  input  logic [1:0]  wstrb,
  output logic        bvalid,
  input  logic        bready,
  output logic [1:0]  bresp,
  input  logic        arvalid,
  output logic        arready,
  input  logic [5:0]  araddr,
  output logic        rvalid,
  input  logic        rready,
  output logic [15:0] rdata,
  output logic [1:0]  rresp,
  output logic [2:0]  psel,
  output logic        penable,
  output logic        pwrite,
  output logic [3:0]  paddr,
  output logic [15:0] pwdata,
  output logic [1:0]  pstrb,
  input  logic        pready,
  input  logic [15:0] prdata,
  input  logic        pslverr
);
  logic [15:0] rdata_q;
  logic [7:0]  waited_q;
  logic [3:0]  write_address_q, read_address_q, write_region_q, read_region_q;
  logic [1:0]  wstrb_q;
  logic        aw_empty_q, w_empty_q, ar_empty_q, b_empty_q, r_empty_q, wrote_q, read_q;
  logic        can_write_q, can_read_n_q, can_read, pread_q, good_q, idle_n_q, idle, setup_n_q,
               setup;
  logic        write_access_q, read_access_q, start_write, start_read, stop, wrote, read, launch,
               good;

  // Stored inverted, which saves gates.
  assign setup    = ~setup_n_q;
  assign can_read = ~can_read_n_q;
  assign idle     = ~idle_n_q;

  assign start_write = idle && can_write_q && !(can_read && pwrite);
  assign start_read  = idle && can_read && !(can_write_q && pread_q);
  assign stop        = pready || waited_q[7];
  assign wrote       = (start_write && write_region_q[3]) || (write_access_q && stop);
  assign read        = (start_read && read_region_q[3]) || (read_access_q && stop);
  assign launch      = (start_write && !write_region_q[3]) || (start_read && !read_region_q[3]);
  assign good        = penable && pready && !pslverr;

  // The end of a transaction reaches the slots' flags a cycle late.
  assign awready = aw_empty_q || wrote_q;
  assign wready  = w_empty_q || wrote_q;
  assign arready = ar_empty_q || read_q;
  assign bvalid  = !b_empty_q || wrote_q;
  assign rvalid  = !r_empty_q || read_q;

  assign psel  = {3{!idle}} & ((write_region_q[2:0] & {3{!pread_q}})
                               | (read_region_q[2:0] & {3{pread_q}}));
  assign paddr = pwrite ? write_address_q : read_address_q;
  assign pstrb = wstrb_q & {2{pwrite}};
  assign rdata = rdata_q & {16{good_q}};

  logic aw_en_l, aw_clk;
  always_latch if (!clk) aw_en_l = awready;
  assign aw_clk = clk & aw_en_l;

  logic w_en_l, w_clk;
  always_latch if (!clk) w_en_l = wready;
  assign w_clk = clk & w_en_l;

  logic ar_en_l, ar_clk;
  always_latch if (!clk) ar_en_l = arready;
  assign ar_clk = clk & ar_en_l;

  logic r_en_l, r_clk;
  always_latch if (!clk) r_en_l = !rvalid;
  assign r_clk = clk & r_en_l;

  always_ff @(posedge aw_clk) write_region_q <= 4'd1 << awaddr[5:4];
  always_ff @(posedge aw_clk) write_address_q <= awaddr[3:0];
  always_ff @(posedge w_clk) {pwdata, wstrb_q} <= {wdata, wstrb};
  always_ff @(posedge ar_clk) {read_region_q, read_address_q} <= {4'd1 << araddr[5:4], araddr[3:0]};
  always_ff @(posedge r_clk) {rdata_q, good_q, rresp} <= {prdata, good, !good, !penable};

  always_ff @(posedge clk) begin
    if (!bvalid) bresp <= {!good, !penable};

    wrote_q    <= !rst && wrote;
    read_q     <= !rst && read;
    aw_empty_q <= rst || (awready && !awvalid);
    w_empty_q  <= rst || (wready && !wvalid);
    ar_empty_q <= rst || (arready && !arvalid);
    b_empty_q  <= rst || !bvalid || bready;
    r_empty_q  <= rst || !rvalid || rready;

    can_write_q <= !rst && !wrote && (!awready || awvalid) && (!wready || wvalid)
                && (!bvalid || bready);
    can_read_n_q <= ~(!rst && !read && (!arready || arvalid) && (!rvalid || rready));

    pwrite         <= !rst && (pwrite ? !(idle && can_read) : idle && can_write_q);
    pread_q        <= rst || (pread_q ? !(idle && can_write_q) : idle && can_read);
    idle_n_q       <= ~(rst || (idle && !launch) || (penable && stop));
    setup_n_q      <= ~(!rst && launch);
    penable        <= !rst && (setup || (penable && !stop));
    write_access_q <= !rst && ((setup && pwrite) || (write_access_q && !stop));
    read_access_q  <= !rst && ((setup && pread_q) || (read_access_q && !stop));
    waited_q       <= {waited_q[6:0] & {7{penable}}, setup};
  end
endmodule
